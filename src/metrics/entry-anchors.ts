import { addToGroup } from '../base/group.ts';
import type { SessionMetrics, TaskMetrics } from './schema.ts';

export interface LogPlace {
  line: number;
  log?: string;
}

/** Names a place in a session in two ways. Neither changes when tasks are split differently or the log is copied. */
export interface Anchor {
  /** The id of the last message at or before the place. */
  message: string | null;
  /** That message, or else the session's first response, and the number of steps since. */
  step: string;
  /** A script, a timer or an approved plan has started a turn since the message. */
  isInProgramTurn: boolean;
  /** The line also holds other parts of the conversation, so it does not tell one place from another. */
  isAmbiguous: boolean;
  /** When the turn began, if the log tells. */
  at: string | null;
}

interface TurnStart {
  line: number;
  at: string | null;
  /** The message that started the turn. For a program's turn, the last one before it. */
  message: { id: string; line: number } | null;
  isProgram: boolean;
}

function countBefore(sorted: { line: number }[], line: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle]?.line ?? line) < line) low = middle + 1;
    else high = middle;
  }
  return low;
}

function sortByLine(items: { line: number }[]): void {
  items.sort((a, b) => a.line - b.line);
}

function listTurnStarts(tasks: TaskMetrics[]): TurnStart[] {
  const starts: TurnStart[] = [];
  const seen = new Set<string>();
  const times = new Map(tasks.flatMap((task) => task.lesson_facts.messages.map(({ id, at }) => [id, at])));
  for (const { line, started_at, lesson_facts, user_signals } of tasks) {
    if (!lesson_facts.messages.some((message) => message.line === line))
      starts.push({ line, at: started_at, message: starts.at(-1)?.message ?? null, isProgram: true });
    for (const message of [...lesson_facts.messages, ...user_signals]) {
      if (!seen.has(message.id))
        starts.push({ line: message.line, at: times.get(message.id) ?? null, message, isProgram: false });
      seen.add(message.id);
    }
  }
  return starts;
}

export class EntryAnchors {
  private readonly firstResponse: string;
  /** These two are by log, because the main thread can go on in another file. */
  private readonly starts: Map<string | undefined, TurnStart[]> = new Map();
  private readonly mainSteps: Map<string | undefined, LogPlace[]> = new Map([[undefined, []]]);
  private readonly subAgentSteps: Map<string | undefined, { line: number; after: LogPlace }[]> = new Map();

  constructor({ task_metrics: tasks, session_key }: SessionMetrics) {
    this.firstResponse = tasks[0]?.responses[0]?.id ?? session_key;
    let after: LogPlace = { line: tasks[0]?.line ?? 1 };
    for (const step of tasks.flatMap((task) => task.execution_trace)) {
      if (!step.sub_agent) {
        addToGroup(this.mainSteps, step.log, step);
        after = step;
      } else if (step.log !== undefined) addToGroup(this.subAgentSteps, step.log, { line: step.line, after });
    }
    // A message does not name its file, but line numbers start again in each.
    const logs = [...this.mainSteps.keys()];
    let [file, previous] = [0, 0];
    for (const start of listTurnStarts(tasks)) {
      if (start.line < previous && file < logs.length - 1) file++;
      addToGroup(this.starts, logs[file], start);
      previous = start.line;
    }
    for (const lists of [this.starts, this.mainSteps, this.subAgentSteps])
      for (const list of lists.values()) sortByLine(list);
  }

  private toMainThread(place: LogPlace): LogPlace {
    const steps = this.subAgentSteps.get(place.log) ?? [];
    return (steps[countBefore(steps, place.line + 1) - 1] ?? steps[0])?.after ?? place;
  }

  anchorAt(place: LogPlace): Anchor {
    const { line, log } = this.toMainThread(place);
    const starts = this.starts.get(log) ?? this.starts.get(undefined) ?? [];
    const steps = this.mainSteps.get(log) ?? [];
    const [before, through] = [countBefore(starts, line), countBefore(starts, line + 1)];
    const start = starts[through > before ? before : before - 1];
    const stepsBefore = countBefore(steps, line);
    const message = start?.message ?? null;
    return {
      message: message?.id ?? null,
      step: `${message?.id ?? this.firstResponse} ${stepsBefore - countBefore(steps, message?.line ?? 0)}`,
      isInProgramTurn: start?.isProgram ?? true,
      isAmbiguous: through > before && (through > before + 1 || steps[stepsBefore]?.line === line),
      at: through > before + 1 ? null : (start?.at ?? null),
    };
  }
}
