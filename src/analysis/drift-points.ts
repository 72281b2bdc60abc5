import { mean } from 'simple-statistics';
import { splitEvenly } from '../base/group.ts';
import { round } from '../base/numbers.ts';
import type { GroupTrend, TrendWithSeries } from './drift.ts';
import { measuredValues } from './measures.ts';
import { UNIT_SCALES } from './units.ts';
import { formatLocalDate } from './window.ts';

const MAX_CHART_POINTS = 500;

export interface DriftWithPoints extends GroupTrend {
  /** One point per session, oldest first. In a very long series, each point is the mean of neighbouring sessions. */
  points: { date: string; sessions: number; value: number }[];
}

export function withChartPoints({ drift, series }: TrendWithSeries): DriftWithPoints {
  const points = splitEvenly(series(), MAX_CHART_POINTS).map((part) => ({
    date: formatLocalDate(part[0]?.time ?? 0),
    sessions: part.length,
    value: round(UNIT_SCALES[drift.unit].from(mean(measuredValues(part))), 6),
  }));
  return { ...drift, points };
}
