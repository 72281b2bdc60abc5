import { overviewOf } from '../analysis/overview.ts';
import { unverifiedSuccessClaim } from '../antipatterns/unverified-success-claim.ts';
import type { Finding, SignalMetrics, TaskMetrics } from '../metrics/schema.ts';
import { byComponent, type Component } from '../scoring/formulas.ts';
import type { Risk } from './risk.ts';
import { isAlarming, type Snapshot } from './snapshot.ts';

export interface Score {
  fitness: number | null;
  components: Record<Component, number | null>;
  tasks: number;
  steps: number;
  messages: number;
  risk: Risk;
}

type Said = Pick<SignalMetrics, 'signal' | 'confidence' | 'text' | 'line'>;

/** `task` counts from 1, as `obs receipt --task` does. */
export type News =
  | { event: 'task'; task: number; line: number; intent: string }
  | ({ event: 'signal' | 'alert'; task: number } & Said)
  | ({ event: 'finding' | 'withdrawn'; task: number } & Finding)
  | ({ event: 'risk'; task: number } & Risk)
  | ({ event: 'score' } & Score);

type Found = Extract<News, Finding>;

export function scoreOf({ metrics, risk }: Snapshot): Score {
  const { components } = overviewOf(metrics.task_metrics);
  return {
    fitness: metrics.session_average_fitness,
    components: byComponent((component) => components[component].mean),
    tasks: metrics.task_metrics.length,
    steps: metrics.totals.tool_calls,
    messages: metrics.totals.human_messages,
    risk,
  };
}

/** Lines move in a rewrite, and a queued message gets a new id when it is delivered, so things are named by content. */
function byContent<Item>(items: Item[], contentOf: (item: Item) => string): Map<string, Item> {
  const counts = new Map<string, number>();
  return new Map(
    items.map((item) => {
      const content = contentOf(item);
      counts.set(content, (counts.get(content) ?? 0) + 1);
      return [`${counts.get(content)} ${content}`, item];
    }),
  );
}

function messagesIn(tasks: TaskMetrics[]): Map<string, News> {
  const messages = tasks.flatMap(({ line, user_intent: intent, user_signals }, at) => [
    { event: 'task' as const, task: at + 1, line, intent },
    ...user_signals.flatMap(({ signal, confidence, text, line }) => {
      const said = { task: at + 1, line, signal, confidence, text };
      return [
        { event: 'signal' as const, ...said },
        ...(isAlarming(said) ? [{ event: 'alert' as const, ...said }] : []),
      ];
    }),
  ]);
  return byContent(messages, (each) => `${each.event} ${each.event === 'task' ? each.intent : each.text}`);
}

function findingsIn(tasks: TaskMetrics[]): Map<string, Found> {
  const findings = tasks.flatMap((task, at) =>
    task.findings.map((finding) => ({ event: 'finding' as const, task: at + 1, ...finding })),
  );
  // A finding grows as its evidence does, and may change its subject on the way.
  return byContent(findings, ({ task, id }) => `${task} ${id}`);
}

/** Tells each thing about one session once, however often the session is scored. */
export class Feed {
  private readonly told: Set<string> = new Set();
  /** With the size of the log at the time, since a log in the middle of a rewrite disproves nothing. */
  private readonly standing: Map<string, { finding: Found; records: number }> = new Map();
  private lastScore: string = '';

  /** Until the log has settled, words that look like a false claim may be a remark on the way to a test run. */
  news(snapshot: Snapshot, isSettled: boolean): News[] {
    const { metrics, risk, isAnswered } = snapshot;
    const tasks = metrics.task_metrics;
    const current = messagesIn(tasks);
    if (risk.high && isAnswered) current.set(`risk ${tasks.length}`, { event: 'risk', task: tasks.length, ...risk });
    const fresh = [...current].flatMap(([key, news]) => (this.told.size < this.told.add(key).size ? news : []));
    const news = [...fresh, ...this.changedFindings(snapshot, isSettled)];
    const placeOf = (each: News): number => ('line' in each ? each.line : Number.MAX_SAFE_INTEGER);
    const taskOf = (each: News): number => ('task' in each ? each.task : 0);
    news.sort((a, b) => taskOf(a) - taskOf(b) || placeOf(a) - placeOf(b));

    const score = scoreOf(snapshot);
    const scoreText = JSON.stringify(score);
    if (this.lastScore !== scoreText) news.push({ event: 'score', ...score });
    this.lastScore = scoreText;
    return news;
  }

  private changedFindings({ metrics }: Snapshot, isSettled: boolean): Found[] {
    const { task_metrics: tasks, totals } = metrics;
    const findings = findingsIn(tasks);
    const changes: Found[] = [];
    for (const [key, { finding, records }] of this.standing) {
      if (findings.has(key) || totals.records <= records) continue;
      this.standing.delete(key);
      changes.push({ ...finding, event: 'withdrawn' });
    }
    for (const [key, finding] of findings) {
      const isTooEarly = !isSettled && finding.task === tasks.length && finding.id === unverifiedSuccessClaim.id;
      if (this.standing.has(key) || isTooEarly) continue;
      this.standing.set(key, { finding, records: totals.records });
      changes.push(finding);
    }
    return changes;
  }
}
