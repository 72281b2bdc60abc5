import type { Unit } from '../analysis/units.ts';
import type { Filters } from '../analysis/window.ts';
import type { Block } from './blocks.ts';
import type { Column, Text, Tone } from './page.ts';

// What the script in `browser/` is given. It works out no figure, so a page shows the same in every time zone.

export interface Figure {
  title: string;
  value: Text;
  detail: Text[];
}

export interface Bar {
  label: string;
  /** The part of the track that it fills. */
  share: number;
  value: string;
  note: string;
  tone?: Tone;
}

export interface Chart {
  title: string;
  status: Text;
  summary: string;
  unit: Unit;
  /** One of each for every point. */
  dates: string[];
  values: (number | null)[];
  sessions: number[];
  /** A point is a period, and not a session or the mean of a few. */
  isByPeriod: boolean;
  target: number | null;
  /** The fitted line or step, at every point. */
  fitted: number[] | null;
  /** `change` is a place in the view's changes, and `at` one among the points, which can lie between two. */
  marks: { change: number; at: number }[];
}

export interface SessionListItem {
  id: string;
  name: string;
  started: string;
  time: number;
  intent: string;
  project: string | null;
  agent: string;
  model: string | null;
  tasks: number;
  fitness: number;
  tone: Tone;
  pushback: number;
  tokens: number | null;
  seconds: number | null;
}

export interface PatternListItem {
  id: string;
  title: string;
  state: Text;
  detail: string;
  quote: string;
}

export interface TaskListItem {
  number: number;
  fitness: Text;
  intent: Text;
  problems: string;
}

export interface ReportView {
  alerts: string[];
  figures: Figure[];
  recommendations: string[];
  worth_reading: (TaskListItem & { session: string })[];
  trend: Chart;
  drift: Chart[];
  changes: (Omit<TimelineChange, 'time'> & { date: string })[];
  groups: { columns: Column[]; rows: { filters: Filters; cells: Text[] }[]; untested: Text | null };
  periods: Block[];
  costs: Block[];
  breakdowns: Record<'components' | 'outcomes' | 'reactions' | 'antipatterns', Bar[]>;
  patterns: PatternListItem[];
  sessions: SessionListItem[];
  notes: string[];
}

export interface SessionDetails {
  title: string;
  facts: string;
  tasks: (TaskListItem & { blocks: Block[] })[];
  totals: Block[];
}

/** What stands in the document itself. The rest is in its packs or, on a live page, on the server. */
export interface InitialData {
  facts: string[];
  hasText: boolean;
  combinations: Filters[];
  /** Null where the window has no task, and `whyEmpty` says what to do. */
  view: ReportView | null;
  whyEmpty: Block[];
  /** The names of the parts in each pack. */
  packs: string[][];
  live: { days: number; newest_task: string | null } | null;
}

/** Something that a reader would want to see beside a trend. */
export interface TimelineChange {
  what: 'model' | 'rule';
  time: number;
  description: string;
}
