import type { Unit } from '../analysis/units.ts';
import type { Verdict } from '../analysis/verdict.ts';
import type { Filters } from '../analysis/window.ts';
import type { Block } from './blocks.ts';
import type { Column, StyledText, Tone } from './page.ts';

// The data passed to the script in `browser/`. Figures are precomputed, so the page looks the same in every time zone.

export interface HeadlineFigure {
  title: string;
  value: StyledText;
  detail: StyledText[];
}

export interface BreakdownBar {
  label: string;
  /** The filled fraction of the bar, from 0 to 1. */
  share: number;
  value: string;
  note: string;
  tone?: Tone;
}

export interface TrendChart {
  title: string;
  status: StyledText;
  summary: string;
  unit: Unit;
  /** These three arrays have one entry for each point. */
  dates: string[];
  values: (number | null)[];
  sessions: number[];
  /** True if each point is a period. Otherwise it is one session or the mean of several. */
  isByPeriod: boolean;
  target: number | null;
  /** The trend's level at each point. */
  fitted: number[] | null;
  /** `change` is an index into the view's changes. `at` is an index into the points, and can be fractional. */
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
  spend: number | null;
  spendText: string;
  seconds: number | null;
}

export interface PatternListItem {
  id: string;
  title: string;
  state: StyledText;
  detail: string;
  quote: string;
}

export interface TaskListItem {
  number: number;
  fitness: StyledText;
  intent: StyledText;
  problems: string;
}

export interface ReportView {
  verdict: { status: Verdict['status']; text: StyledText[] };
  /** The alerts that the verdict does not give. */
  alerts: string[];
  figures: HeadlineFigure[];
  /** What the spend and the shipped tasks leave out. */
  figureNote: string;
  /** Empty unless the report was asked for groups. */
  groupTable: Block[];
  actions: StyledText[][];
  worth_reading: (TaskListItem & { session: string })[];
  trend: TrendChart;
  drift: TrendChart[];
  changes: (Omit<TimelineChange, 'time'> & { date: string })[];
  groups: { columns: Column[]; rows: { filters: Filters; cells: StyledText[] }[]; notes: StyledText[] };
  periods: Block[];
  costs: Block[];
  breakdowns: Record<'components' | 'outcomes' | 'reactions' | 'antipatterns', BreakdownBar[]>;
  patterns: PatternListItem[];
  patternHint: StyledText[];
  sessions: SessionListItem[];
  notes: string[];
}

export interface SessionDetails {
  title: string;
  facts: string;
  tasks: (TaskListItem & { blocks: Block[] })[];
  totals: Block[];
}

/** The data embedded directly in the HTML. The rest is in the packs or, for a live page, on the server. */
export interface InitialData {
  facts: string[];
  hasText: boolean;
  combinations: Filters[];
  /** Null if the window has no tasks. `whyEmpty` then tells the user what to do. */
  view: ReportView | null;
  whyEmpty: Block[];
  /** The names of the parts in each pack. */
  packs: string[][];
  live: { days: number; newest_task: string | null } | null;
}

/** A model or rule change to show next to a trend. */
export interface TimelineChange {
  what: 'model' | 'rule';
  time: number;
  description: string;
}
