import type { TaskInSession } from '../../../analysis/distinct-tasks.ts';
import type { TrendWithSeries } from '../../../analysis/drift.ts';
import type { Measure } from '../../../analysis/measures.ts';
import type { Unit } from '../../../analysis/units.ts';
import type { Scorer } from '../../../metrics/schema.ts';
import type { Efficiency } from '../../efficiency/index.ts';
import type { EvidenceLocation } from './verdict.ts';

/** A mean is not trusted if less than this share of the work records the value. */
export const MIN_RECORDED_SHARE = 0.5;

/** The expensive reports, computed only if a guard needs them. */
export interface LazyReports {
  scorer: Scorer;
  efficiency(entries: TaskInSession[]): Efficiency;
  drift(entries: TaskInSession[]): { overall: TrendWithSeries[]; groups: TrendWithSeries[] };
}

export interface MetricReading {
  /** Null if the logs do not record it. */
  value: number | null;
  /** The true value may be higher, so this reading can fail a maximum but cannot pass one. */
  isLowerBound?: boolean;
  /** A note for the evidence, for example that only some of the tasks record the value. */
  remark?: string;
  places?: EvidenceLocation[];
  /** Locations where the logs may contain more than was counted. */
  gaps?: EvidenceLocation[];
  /** For a count, how much the gaps could add to it. */
  hidden?: number;
}

/** A figure that a guard can set a limit on. */
export interface GuardMetric {
  id: string;
  unit: Unit;
  /** 1 if higher is better, -1 if lower is. Null if neither is, or if the figure is undefined for a single session. */
  better: 1 | -1 | null;
  measure?: Measure;
  read(entries: TaskInSession[], reports: LazyReports): MetricReading;
}
