import { mean } from 'simple-statistics';
import { splitEvenly } from '../base/group.ts';
import { round } from '../base/numbers.ts';
import type { Drift, TrendSeries } from './drift.ts';
import { valuesOf } from './measures.ts';
import { SCALES } from './units.ts';
import { localDate } from './window.ts';

const MAX_POINTS = 500;

export interface DriftWithPoints extends Drift {
  /** One point per session, oldest first. In a very long series, each point is the mean of neighbouring sessions. */
  points: { date: string; sessions: number; value: number }[];
}

export function withChartPoints({ drift, series }: TrendSeries): DriftWithPoints {
  const points = splitEvenly(series, MAX_POINTS).map((part) => ({
    date: localDate(part[0]?.time ?? 0),
    sessions: part.length,
    value: round(SCALES[drift.unit].from(mean(valuesOf(part))), 6),
  }));
  return { ...drift, points };
}
