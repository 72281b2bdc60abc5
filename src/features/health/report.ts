import type { DriftContext } from '../../analysis/confounders.ts';
import { allTrends, DEFAULT_GROUPINGS, driftOf, type Trends } from '../../analysis/drift.ts';
import { checkThreshold, type Gate, judgeWindow, unreadableFileExplanation } from '../../analysis/gate.ts';
import { driftContextFor } from '../../query/drift-context.ts';
import {
  type Completeness,
  completenessOf,
  type ReportOptions,
  type ReportSelection,
  withSelection,
} from '../../query/report.ts';
import { findUnjudged } from '../../query/unjudged.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import {
  corpusForHealth,
  type HealthCorpus,
  type PatternSummary,
  type RatingAverage,
  type RatingAverages,
  ratingsByPeriod,
  recentRatings,
  summarisePatterns,
} from '../failures/index.ts';
import { type Health, healthOf } from './compute/health.ts';

export interface HealthReportOptions extends ReportOptions {
  failUnder?: number;
}

export interface HealthReport extends Health, Completeness {
  failure_patterns: PatternSummary[];
  /** Ratings from `obs rate`. */
  ratings: RatingAverages & { periods: RatingAverage[] };
}

/** A health report's tasks, and the related data from the failure corpus. */
export interface HealthInputs {
  selection: ReportSelection;
  corpus: HealthCorpus;
}

export function trendsOf({ history, window }: ReportSelection, driftContext: DriftContext): Trends {
  return driftOf(history, window, DEFAULT_GROUPINGS, driftContext);
}

function evaluateGate(
  selection: ReportSelection,
  threshold: number,
  options: ReportOptions,
  workspace: Workspace,
): Gate {
  const { unanswered, unjudged } = findUnjudged(selection, options, workspace);
  return judgeWindow(selection.current, threshold, {
    unanswered,
    unjudged: [...unjudged, ...selection.errors.map(unreadableFileExplanation)],
  });
}

/** The report lists patterns that recur in the window, or whose fix is being watched. */
export function healthReportOf(
  { selection, corpus: { patterns, ratings } }: HealthInputs,
  trends: Trends,
  options: HealthReportOptions,
  workspace: Workspace,
): HealthReport {
  const { failUnder, text = true } = options;
  const { window } = selection;
  const gate = failUnder === undefined ? null : evaluateGate(selection, failUnder, options, workspace);
  const health = healthOf(selection, trends, workspace.settings.target, gate);
  return {
    ...health,
    failure_patterns: summarisePatterns(patterns, ({ at }) => Date.parse(at) >= window.start, text, true),
    ratings: { ...recentRatings(ratings, window.end), periods: ratingsByPeriod(ratings, health.period_unit, window) },
    ...completenessOf(selection, health.notes),
  };
}

export async function healthReport(options: HealthReportOptions = {}): Promise<HealthReport> {
  checkThreshold(options.failUnder);
  return withSelection(
    { ...options, isGate: options.failUnder !== undefined },
    'health',
    async (selection, workspace) => {
      const trends = trendsOf(selection, driftContextFor(selection, workspace));
      const corpus = corpusForHealth(allTrends(trends), selection, options, workspace);
      return healthReportOf({ selection, corpus }, trends, options, workspace);
    },
  );
}
