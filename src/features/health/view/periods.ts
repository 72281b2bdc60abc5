import type { PeriodSummary } from '../../../analysis/periods.ts';
import { UNKNOWN_VALUE_TEXT } from '../../../analysis/value-text.ts';
import { plural, withCommas } from '../../../base/excerpt.ts';
import { total } from '../../../base/numbers.ts';
import { fitnessText } from '../../../render/figures.ts';
import { type PageWriter, rightAlignedColumn } from '../../../render/page.ts';
import type { RatingAverage } from '../../failures/index.ts';
import { ratingAverageText } from '../../failures/view.ts';
import type { HealthReport } from '../report.ts';

export const OTHER_SCORER_MARK = '†';

/** Joins neighbouring periods, counting from the newest, so that at most `maxRows` rows cover the whole window. */
function joinPeriods(periods: PeriodSummary[], maxRows: number): PeriodSummary[][] {
  const isFew = periods.filter(({ tasks }) => tasks > 0).length <= maxRows;
  const size = isFew ? 1 : Math.ceil(periods.length / maxRows);
  return Array.from({ length: Math.ceil(periods.length / size) }, (_, at) =>
    periods.slice(Math.max(0, periods.length - (at + 1) * size), periods.length - at * size),
  ).reverse();
}

function joinRatings(ratings: RatingAverage[]): RatingAverage {
  const count = total(ratings.map((each) => each.count));
  const sum = total(ratings.map((each) => each.count * (each.average ?? 0)));
  return { from: ratings[0]?.from ?? '', count, average: count === 0 ? null : sum / count };
}

export function renderPeriods(
  page: PageWriter,
  { periods, target, ratings }: HealthReport,
  maxRows: number = Number.POSITIVE_INFINITY,
): void {
  const hasRatings = ratings.periods.length > 0;
  const rows = joinPeriods(periods, maxRows).flatMap((parts) => {
    const sum = (pick: (period: PeriodSummary) => number): number => total(parts.map(pick));
    const [from = '', until = ''] = [parts[0]?.start, parts.at(-1)?.until];
    const tasks = sum((each) => each.tasks);
    const rating = joinRatings(ratings.periods.filter((each) => each.from >= from && each.from <= until));
    if (tasks === 0 && rating.count === 0) return [];
    const mark = sum((each) => each.tasks_by_other_scorer) > 0 ? ` ${OTHER_SCORER_MARK}` : '';
    const fitness = tasks === 0 ? null : sum((each) => each.tasks * (each.avg_fitness ?? 0)) / tasks;
    const pushback = sum((each) => each.tasks_with_pushback);
    return [
      [
        `${from === until ? from : `${from} to ${until.slice('YYYY-'.length)}`}${mark}`,
        fitnessText(fitness, target),
        tasks === 0 ? UNKNOWN_VALUE_TEXT : `${withCommas(pushback)} of ${plural(tasks, 'task')}`,
        ratingAverageText(rating),
      ],
    ];
  });
  page.table(
    [
      { title: 'Days' },
      ...['Fitness', 'You pushed back', ...(hasRatings ? ['Your rating'] : [])].map(rightAlignedColumn),
    ],
    rows,
  );
}
