import { mean, sampleStandardDeviation } from 'simple-statistics';
import { compareSides } from '../../src/analysis/comparison.ts';
import type { TaskInSession } from '../../src/analysis/distinct-tasks.ts';
import { computeDriftTrends, DEFAULT_GROUPINGS, flattenTrends } from '../../src/analysis/drift.ts';
import { groupTasksBySession, type SessionTasks } from '../../src/analysis/session-work.ts';
import { addDays, daysBetween } from '../../src/analysis/window.ts';
import { seededRandom } from '../../src/base/random.ts';
import { buildBaselineFile, judgeAgainstBaseline } from '../../src/features/check/compute/baseline.ts';
import { compileGuard } from '../../src/features/check/compute/guard.ts';

const FIRST_DAY = new Date(2026, 0, 1).getTime();
const MINUTE = 60_000;

/** One piece of work: the sessions of each of a few days in a row. */
export type Run = SessionTasks[][];

/** The change in fitness, in standard deviations of a session, on a given day among `days`. */
export type Effect = (day: number, days: number) => number;
const NO_CHANGE: Effect = () => 0;
export const SLIDE: Effect = (day, days) => -day / (days - 1);
export const fallInLast =
  (count: number, size = 1): Effect =>
  (day, days) =>
    day < days - count ? 0 : -size;

export interface HistoryShape {
  effect?: Effect;
  /** Spreads each run's sessions this many to a day. By default the days keep their own sessions. */
  sessionsPerDay?: number;
  projects?: number;
  /** Adds a level that bursts of one to three days share, with this standard deviation. */
  burstDeviation?: number;
}

/** Runs the real analysis on histories that are put together from whole runs of related sessions. */
export class Simulation {
  readonly deviation: number;
  private readonly runs: Run[];
  private readonly random: () => number;
  private readonly driftContext;

  constructor(runs: Run[], seed: number) {
    const sessions = runs.flat(2);
    this.runs = runs;
    this.random = seededRandom(seed);
    this.deviation = sampleStandardDeviation(
      sessions.map(({ tasks }) => mean(tasks.map((task) => task.overall_fitness))),
    );
    this.driftContext = {
      scorer: sessions[0].session.scorer,
      scorerOf: (session) => session.scorer,
      revisionsFor: () => [],
    };
  }

  pick(count: number): number {
    return Math.floor(this.random() * count);
  }

  private drawDays(count: number, { sessionsPerDay, projects = 1 }: HistoryShape): SessionTasks[][] {
    const days: SessionTasks[][] = [];
    while (days.length <= count) {
      const project = `project ${this.pick(projects)}`;
      for (const day of this.runs[this.pick(this.runs.length)])
        for (const [at, work] of day.entries()) {
          const isNewDay = sessionsPerDay ? (days.at(-1)?.length ?? sessionsPerDay) === sessionsPerDay : at === 0;
          if (isNewDay) days.push([]);
          // Uneven logging would have the tasks rescored, which would undo the planted effect.
          const totals = { ...work.session.totals, output_is_lower_bound: false };
          days.at(-1).push({ ...work, session: { ...work.session, project, totals } });
        }
    }
    return days.slice(0, count);
  }

  private drawBurstLevels(days: number, deviation: number): number[] {
    const levels: number[] = [];
    while (levels.length < days) {
      const normal = Math.sqrt(-2 * Math.log(1 - this.random())) * Math.cos(2 * Math.PI * this.random());
      levels.push(...Array(1 + this.pick(3)).fill(deviation * normal));
    }
    return levels;
  }

  private toEntries(sessions: SessionTasks[], start: number, change: number): TaskInSession[] {
    return sessions.flatMap(({ session, tasks }, at) =>
      tasks.map((task, number) => ({
        session,
        task: { ...task, model: null, overall_fitness: task.overall_fitness + change * this.deviation },
        number,
        time: start + at * MINUTE,
      })),
    );
  }

  draw(days: number, shape: HistoryShape = {}): TaskInSession[] {
    const { effect = NO_CHANGE, burstDeviation = 0 } = shape;
    const levels = this.drawBurstLevels(days, burstDeviation);
    return this.drawDays(days, shape).flatMap((sessions, day) =>
      this.toEntries(sessions, addDays(FIRST_DAY, day), effect(day, days) + levels[day]),
    );
  }

  /** Adds six sessions that are three standard deviations low, in the afternoon of the given day. */
  withBadAfternoon(entries: TaskInSession[], day: number): TaskInSession[] {
    const [sessions] = this.drawDays(1, { sessionsPerDay: 6 });
    const bad = this.toEntries(sessions, addDays(FIRST_DAY, day) + 14 * 60 * MINUTE, -3);
    return [...entries, ...bad].sort((a, b) => a.time - b.time);
  }

  /** The trends of a report whose window is the second half of the history. Overall fitness comes first. */
  drift(entries: TaskInSession[]) {
    const end = addDays(entries.at(-1).time, 1);
    const days = Math.ceil(daysBetween(FIRST_DAY, end) / 2);
    const window = { days, start: addDays(end, -days), end };
    return flattenTrends(computeDriftTrends(entries, window, DEFAULT_GROUPINGS, this.driftContext));
  }

  saysWorse(entries: TaskInSession[]): boolean {
    return this.drift(entries)[0].status === 'degrading';
  }

  /** Compares the last `after` days with the `before` days before them. */
  compare(before: number, after: number, fall = 0) {
    const work = groupTasksBySession(this.draw(before + after, { effect: fallInLast(after, fall) }));
    const side = (isLater: boolean) => ({
      label: '',
      work: work.filter(({ time }) => time >= addDays(FIRST_DAY, before) === isLater),
    });
    return compareSides([side(false), side(true)], 'time', 1, this.driftContext);
  }

  /** Draws consecutive sessions, and lowers the last `after` of them. */
  private drawSessions(before: number, after: number, fall: number): [TaskInSession[], TaskInSession[]] {
    const entries = this.draw(before + after);
    const sessions = groupTasksBySession(entries).map(({ session }) => session);
    const [earlier, later] = [new Set(sessions.slice(0, before)), new Set(sessions.slice(before, before + after))];
    const lower = ({ task, ...entry }: TaskInSession) => ({
      ...entry,
      task: { ...task, overall_fitness: task.overall_fitness - fall * this.deviation },
    });
    return [
      entries.filter(({ session }) => earlier.has(session)),
      entries.filter(({ session }) => later.has(session)).map(lower),
    ];
  }

  breaksBaseline(before: number, after: number, fall = 0): boolean {
    const [current, later] = this.drawSessions(before, after, fall);
    const baseline = buildBaselineFile(current, { current, scope: { scorer: this.driftContext.scorer, filters: {} } });
    return judgeAgainstBaseline(baseline, later).some(({ status }) => status === 'failed');
  }

  breaksAdaptiveGuard(before: number, last: number, fall = 0): boolean {
    const history = this.drawSessions(before, last, fall).flat();
    const judge = compileGuard(
      { metric: 'fitness', source: 'adaptive', level: 'error', last },
      { antipatterns: {}, custom_rules: [] },
    );
    return judge({ history, current: history }, {})[0].status === 'failed';
  }
}

export function rateOf(runs: number, happens: () => boolean): number {
  return Array.from({ length: runs }, happens).filter(Boolean).length / runs;
}
