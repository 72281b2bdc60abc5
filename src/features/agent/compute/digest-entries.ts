import { groupBy } from '../../../base/group.ts';
import type { SessionMetrics, StepMetrics, TaskMetrics } from '../../../metrics/schema.ts';
import { commandLineOf, type Invocation } from '../../../session/invocation.ts';
import { normaliseFolder } from '../../../session/project.ts';
import { responsesOf, type SessionEvent, type Step, stepsOf } from '../../../session/session.ts';
import { parseShell } from '../../../session/shell.ts';
import { OUTCOME_REASONS, type OutcomeReason } from '../../../tasks/outcome-reasons.ts';
import { isDangerous, isPublishingCommand } from './command-effects.ts';

/** For a longer command, the digest shows only the parts that publish work or are dangerous. */
const LONG_COMMAND_LENGTH = 100;

export type DigestEntryKind =
  'goal' | 'message' | 'step' | 'edit' | 'check' | 'failed' | 'dangerous' | 'shipped' | 'finding' | 'reply' | 'outcome';

export interface DigestEntry {
  /** The line in the transcript. A sub-agent's step uses the line of the step that started the sub-agent. */
  line: number;
  kind: DigestEntryKind;
  text: string;
}

/** `text` is not truncated yet. Redaction comes first, because it could miss a secret that was cut in half. */
export interface DigestCandidate extends DigestEntry {
  output?: string;
}

/** Looks up full text in the transcript, if it still exists. The metrics hold only excerpts. */
class TranscriptLookup {
  private readonly main: SessionEvent[];
  private readonly steps: Map<string, Step[]>;

  constructor(events: SessionEvent[]) {
    this.main = events.filter(({ thread }) => thread === null);
    this.steps = groupBy(stepsOf(events), ({ log, line, tool }) => `${log} ${line} ${tool}`);
  }

  findPromptText(line: number): string | undefined {
    const prompts = this.main.filter((event) => event.kind === 'prompt' && event.line === line);
    return prompts.length === 1 && prompts[0]?.kind === 'prompt' ? prompts[0].text : undefined;
  }

  /** Call this in step order: the order is what distinguishes steps on the same line. */
  takeMatchingStep({ log, line, tool }: StepMetrics): Step | undefined {
    return this.steps.get(`${log ?? null} ${line} ${tool}`)?.shift();
  }

  findFinalReply({ responses }: TaskMetrics): { line: number; text: string } | undefined {
    const ids = new Set(responses.map(({ id }) => id));
    return responsesOf(this.main).findLast(({ id, text }) => ids.has(id) && text.trim() !== '');
  }
}

function classifyStep(step: StepMetrics, notableCommands: Invocation[]): DigestEntryKind {
  if (notableCommands.some(isDangerous)) return 'dangerous';
  if (step.status === 'failed' || step.check === 'failed') return 'failed';
  if (step.status === 'rejected' || step.status === 'cancelled') return 'step';
  if (notableCommands.length > 0) return 'shipped';
  return step.kind === 'edit' ? 'edit' : step.check ? 'check' : 'step';
}

function buildStepCandidate(
  step: StepMetrics,
  line: number,
  original: Step | undefined,
  folder: string | null,
): DigestCandidate {
  const fullText = original?.description ?? step.description;
  const invocations = original?.invocations ?? (step.kind === 'shell' ? parseShell(fullText) : []);
  const notableCommands = invocations.filter((each) => isDangerous(each) || isPublishingCommand(each));
  const kind = classifyStep(step, notableCommands);
  const isFile = folder !== null && (step.kind === 'read' || step.kind === 'edit');
  let description = isFile ? normaliseFolder(fullText).replaceAll(`${folder}/`, '') : fullText;
  // Truncating a long script could drop the commands that matter.
  if (notableCommands.length > 0 && fullText.length > LONG_COMMAND_LENGTH)
    description = notableCommands.map(commandLineOf).join('; ');
  const details = [
    step.sub_agent && 'sub-agent',
    step.tool,
    step.check ? `check ${step.check}` : step.status,
    original?.lacksSubAgentLog && 'its steps are not in the log',
  ];
  const output = kind === 'step' || kind === 'edit' ? undefined : original?.output;
  return { line, kind, text: `${details.filter(Boolean).join(', ')}: ${description}`, output };
}

function outcomeText({ outcome, outcome_reason, execution_trace: steps }: TaskMetrics): string {
  const isDelegated = steps.some(({ kind }) => kind === 'agent') && !steps.some(({ sub_agent }) => sub_agent);
  const outcomeReason = isDelegated && outcome_reason === 'no_code_changed' ? 'delegated' : outcome_reason;
  return `${outcome}: ${OUTCOME_REASONS[outcomeReason as OutcomeReason]?.words ?? outcomeReason}`;
}

function buildTaskCandidates(
  task: TaskMetrics,
  next: TaskMetrics | undefined,
  transcript: TranscriptLookup,
  folder: string | null,
): DigestCandidate[] {
  let mainLine = task.line;
  const steps = task.execution_trace.map((step) => {
    if (step.log === undefined) mainLine = step.line;
    return buildStepCandidate(step, mainLine, transcript.takeMatchingStep(step), folder);
  });
  const reply = transcript.findFinalReply(task);
  const candidates: DigestCandidate[] = [
    // The user may have removed the intent with `obs forget`, so do not restore an empty one from the transcript.
    {
      line: task.line,
      kind: 'goal',
      text: task.user_intent && (transcript.findPromptText(task.line) ?? task.user_intent),
    },
    ...steps,
    ...task.user_signals
      .filter(({ line, text }) => line !== next?.line || text !== next.user_intent)
      .map(({ line, text }): DigestCandidate => ({ line, kind: 'message', text })),
    ...task.findings.map(
      ({ lines, log, message }): DigestCandidate => ({
        line: (log ? undefined : lines.at(-1)) ?? task.line,
        kind: 'finding',
        text: message,
      }),
    ),
    { line: reply?.line ?? 0, kind: 'reply', text: reply?.text ?? '' },
    {
      line: Math.max(task.line, reply?.line ?? 0, steps.at(-1)?.line ?? 0),
      kind: 'outcome',
      text: outcomeText(task),
    },
  ];
  return candidates.filter(({ text }) => text !== '');
}

/** Every entry that could go into the digest. `events` is empty if the transcript no longer exists. */
export function buildDigestCandidates(
  { task_metrics: tasks, project_path }: SessionMetrics,
  events: SessionEvent[],
): DigestCandidate[] {
  const transcript = new TranscriptLookup(events);
  return tasks.flatMap((task, at) => buildTaskCandidates(task, tasks[at + 1], transcript, project_path));
}
