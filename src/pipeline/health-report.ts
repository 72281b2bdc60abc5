import type { Surroundings } from '../analysis/circumstances.ts';
import { allOf, driftOf, type Trends, USUAL_GROUPINGS } from '../analysis/drift.ts';
import { checkThreshold, type Gate, judgeWindow, unreadable } from '../analysis/gate.ts';
import { type Health, healthOf } from '../analysis/health.ts';
import { type RatingAverage, type RatingAverages, ratingsByPeriod, recentRatings } from '../failures/ratings.ts';
import { corpusForHealth, digestsOf, type HealthCorpus, type PatternDigest } from './failure-digest.ts';
import { type Completeness, completenessOf, type Reported, type ReportOptions, withSelection } from './report.ts';
import { surroundingsOf } from './surroundings.ts';
import { leftOutOf } from './unjudged.ts';
import type { Workspace } from './workspace.ts';

export interface HealthReportOptions extends ReportOptions {
  failUnder?: number;
}

export interface HealthReport extends Health, Completeness {
  failure_patterns: PatternDigest[];
  /** Of `obs rate`. */
  ratings: RatingAverages & { periods: RatingAverage[] };
}

/** The work that a health report is about, and what the failure corpus holds of it. */
export interface Grounds {
  selection: Reported;
  corpus: HealthCorpus;
}

export function trendsOf({ history, window }: Reported, surroundings: Surroundings): Trends {
  return driftOf(history, window, USUAL_GROUPINGS, surroundings);
}

function gateOn(selection: Reported, threshold: number, options: ReportOptions, workspace: Workspace): Gate {
  const { unanswered, unjudged } = leftOutOf(selection, options, workspace);
  return judgeWindow(selection.current, threshold, {
    unanswered,
    unjudged: [...unjudged, ...selection.errors.map(unreadable)],
  });
}

/** Its patterns are those at large in the window, and those being watched. */
export function healthReportOf(
  { selection, corpus: { patterns, ratings } }: Grounds,
  trends: Trends,
  options: HealthReportOptions,
  workspace: Workspace,
): HealthReport {
  const { failUnder, text = true } = options;
  const { window } = selection;
  const gate = failUnder === undefined ? null : gateOn(selection, failUnder, options, workspace);
  const health = healthOf(selection, trends, workspace.settings.target, gate);
  return {
    ...health,
    failure_patterns: digestsOf(patterns, ({ at }) => Date.parse(at) >= window.start, text, true),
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
      const trends = trendsOf(selection, surroundingsOf(selection, workspace));
      const corpus = corpusForHealth(allOf(trends), selection, options, workspace);
      return healthReportOf({ selection, corpus }, trends, options, workspace);
    },
  );
}
