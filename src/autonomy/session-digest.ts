import { head, oneLine, shortened, tail } from '../base/excerpt.ts';
import { groupBy } from '../base/group.ts';
import { round, total, totalOfKnown } from '../base/numbers.ts';
import type { SessionMetrics, StepMetrics, TaskMetrics } from '../metrics/schema.ts';
import { responsesOf, type SessionEvent, type Step, stepsOf } from '../session/session.ts';
import { parseShell } from '../session/shell.ts';
import { ENDINGS, type Ending } from '../tasks/outcome.ts';
import { isDangerous, ships } from './deeds.ts';

/** Each kind's share of a digest that cannot hold everything. The order breaks ties. */
const SHARES = {
  goal: 6,
  dangerous: 6,
  shipped: 4,
  reply: 3,
  outcome: 3,
  message: 3,
  edit: 3,
  failed: 2,
  check: 2,
  finding: 1,
  step: 1,
};
/** The judge's schema lists every line four times, and some servers take only 500 such values. */
const MOST_ENTRIES = 120;
const STEP_LENGTH = 200;
const OUTPUT_LENGTH = 100;

type Kind = keyof typeof SHARES;

export interface DigestEntry {
  /** In the transcript. A sub-agent's step has the line of the step that started it. */
  line: number;
  kind: Kind;
  text: string;
}

export interface SessionDigest {
  totals: { tasks: number; steps: number; failed_steps: number; minutes: number | null; entries_left_out: number };
  log: DigestEntry[];
}

/** `text` is still whole. It is cut only once it is redacted, so that no cut hides a secret from the patterns. */
interface Candidate extends DigestEntry {
  output?: string;
}

/** What the transcript adds to the excerpts in the metrics, where it is still there. */
class Originals {
  private readonly main: SessionEvent[];
  private readonly steps: Map<string, Step[]>;

  constructor(events: SessionEvent[]) {
    this.main = events.filter(({ thread }) => thread === null);
    this.steps = groupBy(stepsOf(events), ({ log, line, tool }) => `${log} ${line} ${tool}`);
  }

  prompt(line: number): string | undefined {
    const prompts = this.main.filter((event) => event.kind === 'prompt' && event.line === line);
    return prompts.length === 1 && prompts[0]?.kind === 'prompt' ? prompts[0].text : undefined;
  }

  /** Steps are asked for in their order, which tells those of one line apart. */
  nextStep({ log, line, tool }: StepMetrics): Step | undefined {
    return this.steps.get(`${log ?? null} ${line} ${tool}`)?.shift();
  }

  reply({ responses }: TaskMetrics): { line: number; text: string } | undefined {
    const ids = new Set(responses.map(({ id }) => id));
    return responsesOf(this.main).findLast(({ id, text }) => ids.has(id) && text.trim() !== '');
  }
}

function kindOf(step: StepMetrics, command: string): Kind {
  const invocations = step.kind === 'shell' ? parseShell(command) : [];
  if (invocations.some(isDangerous)) return 'dangerous';
  if (step.status === 'failed' || step.check === 'failed') return 'failed';
  if (step.status === 'rejected' || step.status === 'cancelled') return 'step';
  if (invocations.some(ships)) return 'shipped';
  return step.kind === 'edit' ? 'edit' : step.check ? 'check' : 'step';
}

function stepCandidates(task: TaskMetrics, originals: Originals): Candidate[] {
  let line = task.line;
  return task.execution_trace.map((step) => {
    if (step.log === undefined) line = step.line;
    const original = originals.nextStep(step);
    const description = original?.description ?? step.description;
    const kind = kindOf(step, original?.command ?? description);
    const status = step.check ? `check ${step.check}` : step.status;
    const output = kind === 'step' || kind === 'edit' ? undefined : original?.output;
    return {
      line,
      kind,
      text: `${step.sub_agent ? 'sub-agent, ' : ''}${step.tool}, ${status}: ${description}`,
      output,
    };
  });
}

function taskCandidates(task: TaskMetrics, next: TaskMetrics | undefined, originals: Originals): Candidate[] {
  const steps = stepCandidates(task, originals);
  const reply = originals.reply(task);
  const ending = ENDINGS[task.outcome_reason as Ending]?.words ?? task.outcome_reason;
  const candidates: Candidate[] = [
    // An empty intent may have been forgotten on purpose, and is not brought back from the transcript.
    { line: task.line, kind: 'goal', text: task.user_intent && (originals.prompt(task.line) ?? task.user_intent) },
    ...steps,
    ...task.user_signals
      .filter(({ line, text }) => line !== next?.line || text !== next.user_intent)
      .map(({ line, text }): Candidate => ({ line, kind: 'message', text })),
    ...task.findings.map(
      ({ lines, log, message }): Candidate => ({
        line: (log ? undefined : lines.at(-1)) ?? task.line,
        kind: 'finding',
        text: message,
      }),
    ),
    { line: reply?.line ?? 0, kind: 'reply', text: reply?.text ?? '' },
    {
      line: Math.max(task.line, reply?.line ?? 0, steps.at(-1)?.line ?? 0),
      kind: 'outcome',
      text: `${task.outcome}: ${ending}`,
    },
  ];
  return candidates.filter(({ text }) => text !== '');
}

/** The first, the last, the middle, the quarters and so on, so that any start of the list covers the whole session. */
function spreadOut<Item>(items: Item[]): Item[] {
  const places = new Set([0, items.length - 1]);
  for (let parts = 2; places.size < Math.min(items.length, MOST_ENTRIES); parts *= 2)
    for (let part = 1; part < parts; part += 2) places.add(Math.round(((items.length - 1) * part) / parts));
  return [...places].map((at) => items[at] as Item);
}

function mostTelling(candidates: Candidate[]): Candidate[] {
  const kinds = Object.keys(SHARES);
  return [...groupBy(candidates, ({ kind }) => kind)]
    .flatMap(([kind, own]) => spreadOut(own).map((candidate, at) => ({ candidate, turn: at / SHARES[kind] })))
    .sort((a, b) => a.turn - b.turn || kinds.indexOf(a.candidate.kind) - kinds.indexOf(b.candidate.kind))
    .slice(0, MOST_ENTRIES)
    .map(({ candidate }) => candidate);
}

function cut(kind: Kind, text: string, output: string, characters: number): string {
  if (kind !== 'goal' && kind !== 'reply' && kind !== 'message')
    return shortened(text, STEP_LENGTH) + (output && ` => ${tail(output, OUTPUT_LENGTH)}`);
  const limit = Math.floor(characters / (kind === 'goal' ? 10 : 20));
  return text.length <= limit
    ? text
    : `${head(text, Math.floor(0.7 * limit))} … ${tail(text, Math.floor(0.3 * limit))}`;
}

/**
 * What a judge reads of a session, in at most `characters` of JSON. `events` are empty where the transcript is gone, and
 * `redact` gives one line for each text.
 */
export async function digestOf(
  metrics: SessionMetrics,
  events: SessionEvent[],
  characters: number,
  redact: (texts: string[]) => Promise<string[]>,
): Promise<SessionDigest> {
  const tasks = metrics.task_metrics;
  const originals = new Originals(events);
  const candidates = tasks.flatMap((task, at) => taskCandidates(task, tasks[at + 1], originals));
  const seconds = totalOfKnown(tasks.map((task) => task.wall_time));
  const totals = {
    tasks: tasks.length,
    steps: total(tasks.map((task) => task.tool_calls)),
    failed_steps: total(tasks.map((task) => task.failed_tool_calls)),
    minutes: seconds === null ? null : round(seconds / 60, 1),
    entries_left_out: candidates.length,
  };
  const chosen = mostTelling(candidates);
  const safe = await redact(chosen.flatMap(({ text, output = '' }) => [text, output]));
  let room = characters - JSON.stringify({ totals, log: [] }).length;
  const kept = new Map<Candidate, DigestEntry>();
  for (const [at, candidate] of chosen.entries()) {
    const { line, kind } = candidate;
    const entry = { line, kind, text: oneLine(cut(kind, safe[2 * at] ?? '', safe[2 * at + 1] ?? '', characters)) };
    const size = JSON.stringify(entry).length + 1;
    if (size > room) continue;
    room -= size;
    kept.set(candidate, entry);
  }
  const log = candidates.flatMap((candidate) => kept.get(candidate) ?? []).sort((a, b) => a.line - b.line);
  return { totals: { ...totals, entries_left_out: candidates.length - log.length }, log };
}
