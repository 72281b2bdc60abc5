import { mean, sampleStandardDeviation, shuffle } from 'simple-statistics';
import { compareSides } from '../../src/analysis/comparison.ts';
import type { TaskInSession } from '../../src/analysis/distinct-tasks.ts';
import { computeDriftTrends, DEFAULT_GROUPINGS } from '../../src/analysis/drift.ts';
import { groupTasksBySession, type SessionTasks } from '../../src/analysis/session-work.ts';
import { seededRandom } from '../../src/base/random.ts';
import { buildBaselineFile, judgeAgainstBaseline } from '../../src/features/check/compute/baseline.ts';
import { compileGuard } from '../../src/features/check/compute/guard.ts';

const HOUR = 3_600_000;
const ALL_TIME = { days: 1, start: 0, end: Number.MAX_SAFE_INTEGER };

/** The change in fitness, in standard deviations, for a session at a given position among `n`. */
export type Effect = (at: number, n: number) => number;
export const NO_CHANGE: Effect = () => 0;
export const SLIDE: Effect = (at, n) => -at / (n - 1);
export const STEP: Effect = (at, n) => (at < n / 2 ? 0 : -1);

/** Runs the real analysis on histories built by sampling whole sessions from a pool. */
export class Simulation {
  private readonly pool: SessionTasks[];
  private readonly random: () => number;
  private readonly deviation: number;
  private readonly driftContext;

  constructor(pool: SessionTasks[], seed: number) {
    this.pool = pool;
    this.random = seededRandom(seed);
    this.deviation = sampleStandardDeviation(pool.map(({ tasks }) => mean(tasks.map((task) => task.overall_fitness))));
    this.driftContext = {
      scorer: pool[0].session.scorer,
      scorerOf: (session) => session.scorer,
      revisionsFor: () => [],
    };
  }

  private pick(count: number): number {
    return Math.floor(this.random() * count);
  }

  private withHourlyTimes(work: SessionTasks[]): TaskInSession[] {
    return work.flatMap(({ session, tasks }, at) =>
      tasks.map((task, number) => ({ session, task, number, time: at * HOUR })),
    );
  }

  draw(n: number, effect = NO_CHANGE, projects = 1): TaskInSession[] {
    return this.withHourlyTimes(
      Array.from({ length: n }, (_, at) => {
        const { session, tasks, time } = this.pool[this.pick(this.pool.length)];
        const shift = effect(at, n) * this.deviation;
        return {
          session: { ...session, project: `project ${this.pick(projects)}` },
          tasks: tasks.map((task) => ({ ...task, model: null, overall_fitness: task.overall_fitness + shift })),
          time,
        };
      }),
    );
  }

  /** Every session in the pool, with its own project and model, in random order. */
  shuffled(): TaskInSession[] {
    return this.withHourlyTimes(shuffle(this.pool, this.random));
  }

  drift(entries: TaskInSession[]) {
    const { overall, groups } = computeDriftTrends(entries, ALL_TIME, DEFAULT_GROUPINGS, this.driftContext);
    return [...overall, ...groups].map(({ drift }) => drift);
  }

  raisesAlert(entries: TaskInSession[]): boolean {
    return this.drift(entries).some(({ status }) => status === 'degrading');
  }

  compare(before: number, after: number, effect = NO_CHANGE) {
    const side = (entries: TaskInSession[]) => ({ label: '', work: groupTasksBySession(entries) });
    return compareSides(side(this.draw(before)), side(this.draw(after, effect)), 1, this.driftContext);
  }

  breaksBaseline(before: number, after: number, effect = NO_CHANGE): boolean {
    const current = this.draw(before);
    const baseline = buildBaselineFile(current, { current, scope: { scorer: this.driftContext.scorer, filters: {} } });
    return judgeAgainstBaseline(baseline, this.draw(after, effect)).some(({ status }) => status === 'failed');
  }

  breaksAdaptiveGuard(before: number, last: number, drop = 0): boolean {
    const history = this.draw(before + last, (at) => (at < before ? 0 : -drop));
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
