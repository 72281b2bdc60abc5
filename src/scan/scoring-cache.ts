import type { Memo } from '../base/memo.ts';
import type { LogOutcome } from '../metrics/schema.ts';
import type { MetricsCache } from '../metrics/session-metrics.ts';
import type { TurnOutcome } from '../metrics/turn-outcomes.ts';
import { IncrementalSplitter } from '../tasks/incremental-split.ts';
import type { Task, TaskWithTurns, Turn } from '../tasks/task.ts';
import type { ScoringEngine } from '../workspace/engine.ts';

/**
 * The results of each stage of scoring. The splitter returns an unchanged turn or task as the same object, and the later
 * stages keep their results by that object. So a result is freed when its turn changes or leaves the session.
 */
interface StageResults extends MetricsCache {
  splitter: IncrementalSplitter;
  similarities: WeakMap<Task, number | null>;
  taskOutcomes: Memo<TaskWithTurns, [Turn, TurnOutcome][]>;
  logOutcomes: Memo<Task, LogOutcome>;
}

function createStageResults(): StageResults {
  return {
    splitter: new IncrementalSplitter(),
    similarities: new WeakMap(),
    taskOutcomes: new WeakMap(),
    logOutcomes: new WeakMap(),
    workingSeconds: new WeakMap(),
    turnMetrics: new WeakMap(),
    excerpts: new WeakMap(),
    redactedTurns: new WeakMap(),
    taskMetrics: new WeakMap(),
    storedTurns: new WeakMap(),
  };
}

/** What a caller keeps between scorings of one growing session. */
export class ScoringCache {
  private last: { engine: ScoringEngine; embedderId: string; results: StageResults } | null = null;

  /** Starts again if the settings or the models have changed. */
  resultsFor(engine: ScoringEngine, embedderId: string): StageResults {
    if (this.last?.engine !== engine || this.last.embedderId !== embedderId)
      this.last = { engine, embedderId, results: createStageResults() };
    return this.last.results;
  }
}
