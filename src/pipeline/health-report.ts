import { checkThreshold } from '../analysis/gate.ts';
import { type Health, healthOf } from '../analysis/health.ts';
import { type RatingAverage, type RatingAverages, ratingsByPeriod, recentRatings } from '../failures/ratings.ts';
import { corpusForHealth, type PatternDigest } from './failure-digest.ts';
import { type Completeness, completenessOf, type ReportOptions, withSelection } from './report.ts';
import { surroundingsOf } from './surroundings.ts';

export interface HealthReportOptions extends ReportOptions {
  failUnder?: number;
}

export interface HealthReport extends Health, Completeness {
  failure_patterns: PatternDigest[];
  /** Of `obs rate`. */
  ratings: RatingAverages & { periods: RatingAverage[] };
}

export async function healthReport(options: HealthReportOptions = {}): Promise<HealthReport> {
  checkThreshold(options.failUnder);
  return withSelection(options, 'health', async (selection, workspace) => {
    const health = healthOf(selection, surroundingsOf(workspace), workspace.settings.target, options.failUnder);
    const trends = [health.health_trend, ...health.drift];
    const { patterns, ratings } = corpusForHealth(trends, selection, options, workspace);
    return {
      ...health,
      failure_patterns: patterns,
      ratings: {
        ...recentRatings(ratings, selection.window.end),
        periods: ratingsByPeriod(ratings, health.period_unit, selection.window),
      },
      ...completenessOf(selection, health.notes),
    };
  });
}
