import { summariseTasks } from '../../../analysis/overview.ts';
import { unverifiedSuccessClaim } from '../../../antipatterns/unverified-success-claim.ts';
import type { Finding, SignalMetrics, TaskMetrics } from '../../../metrics/schema.ts';
import { byComponent, type Component } from '../../../scoring/formulas.ts';
import type { Risk } from './risk.ts';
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
  const { components } = summariseTasks(metrics.task_metrics);
  return {
    fitness: metrics.session_average_fitness,
    components: byComponent((component) => components[component].mean),
    tasks: metrics.task_metrics.length,
    steps: metrics.totals.tool_calls,
    messages: metrics.totals.human_messages,
    risk,
  };
}

/**
 * Keys items by content, because line numbers change when a log is rewritten, and a queued message gets a new id on
 * delivery.
 */
function keyByContent<Item>(items: Item[], contentOf: (item: Item) => string): Map<string, Item> {
  const counts = new Map<string, number>();
  return new Map(
    items.map((item) => {
      const content = contentOf(item);
      counts.set(content, (counts.get(content) ?? 0) + 1);
      return [`${counts.get(content)} ${content}`, item];
    }),
  );
}

function messageEventsByKey(tasks: TaskMetrics[]): Map<string, FeedEvent> {
  const messages = tasks.flatMap(({ line, user_intent: intent, user_signals }, at) => [
    { event: 'task' as const, task: at + 1, line, intent },
    ...user_signals.flatMap(({ signal, confidence, text, line }) => {
      const fields = { task: at + 1, line, signal, confidence, text };
      return [
        { event: 'signal' as const, ...fields },
        ...(shouldAlert(fields) ? [{ event: 'alert' as const, ...fields }] : []),
      ];
    }),
  ]);
  return keyByContent(messages, (each) => `${each.event} ${each.event === 'task' ? each.intent : each.text}`);
}

function findingEventsByKey(tasks: TaskMetrics[]): Map<string, FindingEvent> {
  const findings = tasks.flatMap((task, at) =>
    task.findings.map((finding) => ({ event: 'finding' as const, task: at + 1, ...finding })),
  );
  // A finding's evidence, subject and task can change as the turn goes on, so the key uses only the rule id.
  return keyByContent(findings, ({ id }) => id);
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
  private readonly emittedKeys: Set<string> = new Set();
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
    const { metrics, risk, isAnswered } = snapshot;
    const tasks = metrics.task_metrics;
    const current = messageEventsByKey(tasks);
    const openLine = findOpenMessageLine(snapshot, state);
    for (const [key, event] of current) if (event.event === 'task' && event.line === openLine) current.delete(key);
    if (risk.high && isAnswered) current.set(`risk ${tasks.length}`, { event: 'risk', task: tasks.length, ...risk });
    const fresh = [...current].flatMap(([key, event]) =>
      this.emittedKeys.size < this.emittedKeys.add(key).size ? event : [],
    );
    const events = [...fresh, ...this.takeFindingChanges(snapshot, state !== 'growing', openLine)];
    const lineOf = (each: FeedEvent): number => ('line' in each ? each.line : Number.MAX_SAFE_INTEGER);
    const taskOf = (each: FeedEvent): number => ('task' in each ? each.task : 0);
    events.sort((a, b) => taskOf(a) - taskOf(b) || lineOf(a) - lineOf(b));

    const score = computeLiveScore(snapshot);
    const scoreText = JSON.stringify(score);
    if (this.lastScore !== scoreText) events.push({ event: 'score', ...score });
    this.lastScore = scoreText;
    return events;
  }

  private takeFindingChanges({ metrics }: Snapshot, isIdle: boolean, openLine: number | null): FindingEvent[] {
    const { task_metrics: tasks, turns, totals } = metrics;
    const lastTurnLine = turns?.at(-1)?.line ?? 0;
    const findings = findingEventsByKey(tasks);
    const changes: FindingEvent[] = [];
    for (const [key, { finding, records }] of this.activeFindings) {
      if (findings.has(key) || totals.records <= records) continue;
      this.activeFindings.delete(key);
      changes.push({ ...finding, event: 'withdrawn' });
    }
    for (const [key, finding] of findings) {
      const isLastClaim =
        finding.id === unverifiedSuccessClaim.id && finding.lines.some((line) => line >= lastTurnLine);
      const isTooEarly = (!isIdle && isLastClaim) || finding.lines.at(-1) === openLine;
      if (this.activeFindings.has(key) || isTooEarly) continue;
      this.activeFindings.set(key, { finding, records: totals.records });
      changes.push(finding);
    }
    return changes;
  }
}
