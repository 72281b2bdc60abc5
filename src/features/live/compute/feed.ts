import { unverifiedSuccessClaim } from '../../../antipatterns/unverified-success-claim.ts';
import { meanOfKnown, round } from '../../../base/numbers.ts';
import type { Finding, SignalMetrics, TaskMetrics } from '../../../metrics/schema.ts';
import { byComponent, type Component } from '../../../scoring/formulas.ts';
import type { Risk } from './risk.ts';
import { SeenTexts } from './seen-texts.ts';
import { type Snapshot, shouldAlert } from './snapshot.ts';

export interface LiveScore {
  fitness: number | null;
  components: Record<Component, number | null>;
  tasks: number;
  steps: number;
  messages: number;
  risk: Risk;
}

type SignalFields = Pick<SignalMetrics, 'signal' | 'confidence' | 'text' | 'line'>;

/** `task` counts from 1, as `obs receipt --task` does. */
export type FeedEvent =
  | { event: 'task'; task: number; line: number; intent: string }
  | ({ event: 'signal' | 'alert'; task: number } & SignalFields)
  | ({ event: 'finding' | 'withdrawn'; task: number } & Finding)
  | ({ event: 'risk'; task: number } & Risk)
  | ({ event: 'score' } & LiveScore);

type FindingEvent = Extract<FeedEvent, Finding>;

export function computeLiveScore({ metrics, risk }: Snapshot): LiveScore {
  return {
    fitness: metrics.session_average_fitness,
    components: byComponent((component) => round(meanOfKnown(metrics.task_metrics.map((task) => task[component])))),
    tasks: metrics.task_metrics.length,
    steps: metrics.totals.tool_calls,
    messages: metrics.totals.human_messages,
    risk,
  };
}

/** A finding's evidence, subject and task can change as the turn goes on, so its key has only the rule id and a count. */
function findingsByKey(tasks: TaskMetrics[]): Map<string, { task: number; finding: Finding }> {
  const counts = new Map<string, number>();
  const byKey = new Map<string, { task: number; finding: Finding }>();
  for (const [at, { findings }] of tasks.entries()) {
    for (const finding of findings) {
      counts.set(finding.id, (counts.get(finding.id) ?? 0) + 1);
      byKey.set(`${counts.get(finding.id)} ${finding.id}`, { task: at + 1, finding });
    }
  }
  return byKey;
}

/** `ended` means that the log will not be read again. */
export type LogState = 'growing' | 'idle' | 'ended';

/**
 * The line of the message that the agent is still answering, or null. What it does next can change whether that message
 * starts a task, and which fault it shows. A reply may only announce more work, so the log must have gone idle too.
 */
function findOpenMessageLine({ metrics: { turns = [] } }: Snapshot, state: LogState): number | null {
  const last = turns.at(-1);
  const isOver = state === 'ended' || (state === 'idle' && last?.reply);
  return last?.message?.cause !== undefined && !isOver ? last.line : null;
}

/** Emits each event for a session once, however often the session is rescored. */
export class EventFeed {
  private readonly seen: Record<'task' | 'signal' | 'alert', SeenTexts> = {
    task: new SeenTexts(),
    signal: new SeenTexts(),
    alert: new SeenTexts(),
  };
  private readonly tasksWithHighRisk: Set<number> = new Set();
  /**
   * Each finding is stored with the log's record count. It is withdrawn only if the log has grown, since a log that is
   * being rewritten may be incomplete.
   */
  private readonly activeFindings: Map<string, { finding: FindingEvent; records: number }> = new Map();
  private lastScore: string = '';

  /**
   * Returns unreported events. A success claim in the last turn waits until the log is idle, as tests may yet run.
   */
  takeNewEvents(snapshot: Snapshot, state: LogState): FeedEvent[] {
    const openLine = findOpenMessageLine(snapshot, state);
    const events = [
      ...this.takeNewMessages(snapshot.metrics.task_metrics, openLine),
      ...this.takeNewRisk(snapshot),
      ...this.takeFindingChanges(snapshot, state !== 'growing', openLine),
    ];
    const lineOf = (each: FeedEvent): number => ('line' in each ? each.line : Number.MAX_SAFE_INTEGER);
    const taskOf = (each: FeedEvent): number => ('task' in each ? each.task : 0);
    events.sort((a, b) => taskOf(a) - taskOf(b) || lineOf(a) - lineOf(b));

    const score = computeLiveScore(snapshot);
    const scoreText = JSON.stringify(score);
    if (this.lastScore !== scoreText) events.push({ event: 'score', ...score });
    this.lastScore = scoreText;
    return events;
  }

  private takeNewMessages(tasks: TaskMetrics[], openLine: number | null): FeedEvent[] {
    const { seen } = this;
    for (const texts of Object.values(seen)) texts.startReading();
    const events: FeedEvent[] = [];
    for (const [at, { line, user_intent: intent, user_signals }] of tasks.entries()) {
      const task = at + 1;
      if (line !== openLine && seen.task.add(intent)) events.push({ event: 'task', task, line, intent });
      for (const { signal, confidence, text, line } of user_signals) {
        const fields = { task, line, signal, confidence, text };
        if (seen.signal.add(text)) events.push({ event: 'signal', ...fields });
        if (shouldAlert(fields) && seen.alert.add(text)) events.push({ event: 'alert', ...fields });
      }
    }
    return events;
  }

  private takeNewRisk({ metrics, risk, isAnswered }: Snapshot): FeedEvent[] {
    const task = metrics.task_metrics.length;
    if (!risk.high || !isAnswered || this.tasksWithHighRisk.has(task)) return [];
    this.tasksWithHighRisk.add(task);
    return [{ event: 'risk', task, ...risk }];
  }

  private takeFindingChanges({ metrics }: Snapshot, isIdle: boolean, openLine: number | null): FindingEvent[] {
    const { task_metrics: tasks, turns, totals } = metrics;
    const lastTurnLine = turns?.at(-1)?.line ?? 0;
    const findings = findingsByKey(tasks);
    const changes: FindingEvent[] = [];
    for (const [key, { finding, records }] of this.activeFindings) {
      if (findings.has(key) || totals.records <= records) continue;
      this.activeFindings.delete(key);
      changes.push({ ...finding, event: 'withdrawn' });
    }
    for (const [key, { task, finding }] of findings) {
      const isLastClaim =
        finding.id === unverifiedSuccessClaim.id && finding.lines.some((line) => line >= lastTurnLine);
      const isTooEarly = (!isIdle && isLastClaim) || finding.lines.at(-1) === openLine;
      if (this.activeFindings.has(key) || isTooEarly) continue;
      const event = { event: 'finding' as const, task, ...finding };
      this.activeFindings.set(key, { finding: event, records: totals.records });
      changes.push(event);
    }
    return changes;
  }
}
