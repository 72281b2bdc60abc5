import { mean } from 'simple-statistics';
import { inParts } from '../base/group.ts';
import { round } from '../base/numbers.ts';
import type { Drift, Followed } from './drift.ts';
import { valuesOf } from './measures.ts';
import { SCALES } from './units.ts';
import { localDate } from './window.ts';

const MOST_POINTS = 500;

export interface ChartedDrift extends Drift {
  /** One a session, oldest first. A very long series has the means of neighbouring sessions. */
  points: { date: string; sessions: number; value: number }[];
}

export function charted({ drift, series }: Followed): ChartedDrift {
  const points = inParts(series, MOST_POINTS).map((part) => ({
    date: localDate(part[0]?.time ?? 0),
    sessions: part.length,
    value: round(SCALES[drift.unit].from(mean(valuesOf(part))), 6),
  }));
  return { ...drift, points };
}
