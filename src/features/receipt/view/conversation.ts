import { antipatternTitle, isFault } from '../../../antipatterns/registry.ts';
import { capitalise } from '../../../base/excerpt.ts';
import type { Finding, StepMetrics } from '../../../metrics/schema.ts';
import type { FoldedSteps, ShownEntry, ShownFinding, ShownMessage } from '../../../render/conversation.ts';
import { formatDecimal } from '../../../render/figures.ts';
import type { StyledText } from '../../../render/page.ts';
import { findingLinesText } from '../../../render/sections.ts';
import { LABEL_SOURCE_TEXTS, signalText } from '../../../render/verdict.ts';
import type { PromptOrigin } from '../../../session/session.ts';
import { isPushback } from '../../../signals/signal.ts';
import type { ConversationEntry, MessageEntry, Reaction } from '../compute/conversation.ts';
import type { Receipt, ReceiptTask } from '../compute/receipt.ts';
import { summariseSteps, toShownStep, wentAsPlanned } from './steps.ts';

const SPEAKERS: Record<PromptOrigin, string> = {
  typed: 'You',
  command: 'You',
  aside: 'You, while it worked',
  generated: 'Request, not typed',
  scheduled: 'Scheduled prompt',
};

/** The `reference` profile and older metrics have no weights, and count every signal in full. */
function countsInScore({ signal, pushback_weight, praise_weight }: Reaction): boolean {
  if (pushback_weight === undefined) return isPushback(signal) || signal === 'positive';
  return pushback_weight > 0 || (praise_weight ?? 0) > 0;
}

function readingText({ reaction, in_task, boundary, boundary_is_labelled }: MessageEntry, task: number): StyledText[] {
  if (!reaction) return [];
  const { signal, confidence, labelled_by, pushback_weight: against, praise_weight: praise } = reaction;
  const work = reaction.task === task ? 'this task' : `task ${reaction.task}`;
  const parts = [
    ` (${labelled_by ? LABEL_SOURCE_TEXTS[labelled_by] : `confidence ${formatDecimal(confidence)}`})`,
    against
      ? `counts ${formatDecimal(against)} against ${work}`
      : praise && `counts ${formatDecimal(praise)} for ${work}`,
    boundary_is_labelled && !in_task && `${boundary} ${boundary === 'opens' ? 'a' : 'the'} task (your label)`,
  ];
  return ['Read as ', signalText(signal), parts.filter(Boolean).join('; ')];
}

function toShownMessage(entry: MessageEntry, task: number): ShownMessage {
  const { id, line, origin, text, reaction, boundary, in_task } = entry;
  return {
    kind: 'message',
    line,
    origin,
    speaker: in_task ? `You, in task ${in_task}` : origin ? SPEAKERS[origin] : 'Request',
    text,
    ...(text === '' && { missing: origin ? 'Hidden' : 'Not in the log' }),
    reading: readingText(entry, task),
    ...(id &&
      reaction && {
        labels: {
          id,
          signal: reaction.signal,
          hasSignalLabel: reaction.labelled_by === 'person',
          boundary,
          hasBoundaryLabel: entry.boundary_is_labelled,
        },
      }),
    inTask: in_task,
  };
}

function toShownFinding(finding: Finding, line: number): ShownFinding {
  const { id, message, subject, actual, limit, advice } = finding;
  const title = antipatternTitle(id);
  const count = isFault(id) ? '' : ` Found ${actual}; the rule allows ${limit}.`;
  return {
    kind: 'finding',
    line,
    rule: id,
    title: title === id ? id : capitalise(title),
    aside: `${title === id ? '' : `${id} · `}${findingLinesText(finding)}`,
    text: `${capitalise(message)}.${count}`,
    subject,
    advice,
  };
}

/** The steps that have a finding or are cited by a fault, and the last check before each message. */
function findEvidenceSteps({
  conversation,
  execution_trace: steps,
  findings,
}: ReceiptTask): Set<StepMetrics | undefined> {
  const cited = new Set(
    findings.flatMap(({ id, lines, log }) => (isFault(id) ? lines.map((line) => `${log}:${line}`) : [])),
  );
  const evidence = new Set<StepMetrics | undefined>(steps.filter(({ line, log }) => cited.has(`${log}:${line}`)));
  let lastCheck: StepMetrics | undefined;
  for (const [at, entry] of conversation.entries()) {
    if (entry.type === 'message') evidence.add(lastCheck);
    const step = entry.type === 'step' ? steps[entry.step] : undefined;
    if (step?.check || step?.no_check_result) lastCheck = step;
    if (conversation[at + 1]?.type === 'finding') evidence.add(step);
  }
  return evidence.add(lastCheck);
}

/** Whether a later task's message is worth showing here too. */
function isNeededReaction(
  { reaction, in_task }: MessageEntry,
  next: ConversationEntry | undefined,
  receipt: Receipt,
): boolean {
  const isShownLater = receipt.tasks.length > 1 && in_task !== undefined;
  return !isShownLater || next?.type === 'finding' || (reaction !== null && countsInScore(reaction));
}

/** Words a task's conversation, and folds each run of routine steps into one entry. */
export function foldConversation(task: ReceiptTask, receipt: Receipt): ShownEntry[] {
  const { conversation, execution_trace, findings, number } = task;
  const evidence = findEvidenceSteps(task);
  const shown: ShownEntry[] = [];
  let run: { entries: FoldedSteps['entries']; steps: StepMetrics[] } = { entries: [], steps: [] };
  const add = (...entries: ShownEntry[]): void => {
    const [first] = run.entries;
    if (first && run.steps.length > 1)
      shown.push({
        kind: 'folded',
        line: first.line,
        position: shown.length,
        summary: summariseSteps(run.steps),
        entries: run.entries,
      });
    else for (const entry of run.entries) shown.push(entry);
    shown.push(...entries);
    run = { entries: [], steps: [] };
  };
  let followsTrouble = false;
  for (const [at, entry] of conversation.entries()) {
    const { line } = entry;
    if (entry.type === 'step') {
      const step = execution_trace[entry.step] as StepMetrics;
      const own = toShownStep(step, line, receipt.project_path);
      followsTrouble = !wentAsPlanned(step);
      if (followsTrouble || evidence.has(step)) add(own);
      else {
        run.entries.push(own);
        run.steps.push(step);
      }
    } else if (entry.type === 'reply') {
      // What the agent says after a step went wrong is often the only sign of the result.
      if (entry.is_last || followsTrouble) add({ kind: 'reply', line, text: entry.text });
      else run.entries.push({ kind: 'reply', line, text: entry.text });
      followsTrouble = false;
    } else if (entry.type === 'finding') add(toShownFinding(findings[entry.finding] as Finding, line));
    else if (entry.type === 'interruption') add({ kind: 'note', line, text: 'You interrupted the agent.' });
    else if (isNeededReaction(entry, conversation[at + 1], receipt)) {
      add(toShownMessage(entry, number));
      followsTrouble = false;
    }
  }
  add();
  return shown;
}
