import type { TaskInSession } from '../../../analysis/distinct-tasks.ts';
import type { TrendSeries } from '../../../analysis/drift.ts';
import type { Measure } from '../../../analysis/measures.ts';
import type { Unit } from '../../../analysis/units.ts';
import type { Scorer } from '../../../metrics/schema.ts';
import type { Efficiency } from '../../efficiency/index.ts';
import type { EvidenceLocation } from './verdict.ts';

/** A mean over less than this share of the work does not speak for all of it. */
export const MIN_COVERAGE = 0.5;

/** The dearer reports, made only for a guard that asks. */
export interface LazyReports {
  scorer: Scorer;
  efficiency(entries: TaskInSession[]): Efficiency;
  drift(entries: TaskInSession[]): { overall: TrendSeries[]; groups: TrendSeries[] };
}

export interface MetricReading {
  /** Null where the logs do not tell. */
  value: number | null;
  /** The true value may be higher, so this one can break a maximum but cannot keep it. */
  isLowerBound?: boolean;
  /** What the value rests on, where that is not all that was judged. */
  remark?: string;
  places?: EvidenceLocation[];
  /** Where the logs may hold more than was counted. */
  gaps?: EvidenceLocation[];
  /** For a count: how much those places could add to it. */
  hidden?: number;
}

/** A figure that a guard can bound. */
export interface GuardMetric {
  id: string;
  unit: Unit;
  /** 1 where more is better; null where a single session has no such figure, or neither way is better. */
  better: 1 | -1 | null;
  measure?: Measure;
  read(entries: TaskInSession[], reports: LazyReports): MetricReading;
}
