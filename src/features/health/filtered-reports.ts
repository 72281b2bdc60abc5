import type { TaskPointer } from '../../analysis/diagnosis.ts';
import type { TaskInSession } from '../../analysis/distinct-tasks.ts';
import { allTrends, type TrendSeries, type Trends } from '../../analysis/drift.ts';
import { checkThreshold } from '../../analysis/gate.ts';
import type { SessionRow } from '../../analysis/row-schema.ts';
import { type SessionIdLookup, sessionIdLookup, sessionRow } from '../../analysis/rows.ts';
import { narrowSelection, recordFilter } from '../../analysis/selection.ts';
import { bySession, GROUPINGS, type SessionWork } from '../../analysis/session-work.ts';
import { FILTER_NAMES, type Filters } from '../../analysis/window.ts';
import { driftContextFor } from '../../query/drift-context.ts';
import { withSelection } from '../../query/report.ts';
import type { TimelineChange } from '../../render/page-data.ts';
import { corpusForHealth, filterListedPatterns } from '../failures/index.ts';
import { type Receipt, toReceipt } from '../receipt/index.ts';
import { changesDuring } from './compute/changes.ts';
import { type HealthInputs, type HealthReport, type HealthReportOptions, healthReportOf, trendsOf } from './report.ts';

/** A health report with what its charts and its table of sessions need. */
export interface HealthView {
  report: HealthReport;
  overall: TrendSeries[];
  changes: TimelineChange[];
  sessions: SessionRow[];
  /** The id of the row that a task is in. */
  rowOf(pointer: TaskPointer): string;
  /** By a failure pattern's id, its newest occurrence. Empty without text. */
  quotes: Map<string, string>;
}

export interface HealthViews {
  unfiltered: HealthView;
  /** Each project, agent and model that occur together in the window. A name that the log lacks is left out. */
  combinations: Filters[];
  /** What `obs health-report` gives with these filters added. It needs no store, and so outlasts the run. */
  filteredBy(filters: Filters): HealthView;
  /** Of each session in the window, by the id of its row. They are read one by one. */
  receipts(): Iterable<[id: string, receipt: Receipt]>;
}

function filterInputs({ selection: wider, corpus }: HealthInputs, filters: Filters): HealthInputs {
  const selection = narrowSelection(wider, filters);
  const fits = recordFilter(selection);
  return {
    selection,
    corpus: { ...corpus, patterns: filterListedPatterns(corpus.patterns, fits), ratings: corpus.ratings.filter(fits) },
  };
}

/** One filter at a time, and each step only once, so that a view costs what its own work does and not what all does. */
function cachedInputFilter(allInputs: HealthInputs): (filters: Filters) => HealthInputs {
  const known = new Map<string, HealthInputs>();
  return (filters) => {
    let [inputs, path] = [allInputs, ''];
    for (const name of FILTER_NAMES.filter((each) => filters[each])) {
      path += JSON.stringify([name, filters[name]]);
      inputs = known.get(path) ?? filterInputs(inputs, { [name]: filters[name] });
      known.set(path, inputs);
    }
    return inputs;
  };
}

/** Most filters leave a session all its tasks, and so the same row. */
function cachedRowBuilder(current: TaskInSession[], idOf: SessionIdLookup): (work: SessionWork) => SessionRow {
  const fullRows = new Map(bySession(current).map((work) => [work.session, sessionRow(work, idOf)]));
  return (work) => {
    const row = fullRows.get(work.session);
    return row?.tasks === work.tasks.length ? row : sessionRow(work, idOf);
  };
}

function combinationsIn({ selection }: HealthInputs): Filters[] {
  const distinct = new Set(
    selection.current.map((entry) =>
      JSON.stringify(Object.fromEntries(FILTER_NAMES.map((name) => [name, GROUPINGS[name](entry) || undefined]))),
    ),
  );
  return Array.from(distinct, (text) => JSON.parse(text));
}

/** All the history is loaded, since a trend of one model in one project can reach back a long way. */
export async function withHealthViews<Result>(
  options: HealthReportOptions,
  use: (views: HealthViews) => Result | Promise<Result>,
): Promise<Result> {
  checkThreshold(options.failUnder);
  return withSelection(
    { ...options, isGate: options.failUnder !== undefined },
    'recent',
    async (selection, workspace) => {
      const driftContext = driftContextFor(selection, workspace);
      const idOf = sessionIdLookup(selection.sessions);
      const rowFor = cachedRowBuilder(selection.current, idOf);
      const viewOf = (inputs: HealthInputs, trends: Trends = trendsOf(inputs.selection, driftContext)): HealthView => ({
        report: healthReportOf(inputs, trends, options, workspace),
        overall: trends.overall,
        changes: changesDuring(trends.overall[0]?.series ?? [], driftContext, inputs.corpus.adoptions),
        sessions: bySession(inputs.selection.current).map(rowFor),
        rowOf: ({ session_id, task: number, overall_fitness }) => {
          const isSameTask = (each: TaskInSession): boolean =>
            each.session.session_id === session_id &&
            each.number === number &&
            each.task.overall_fitness === overall_fitness;
          return idOf((inputs.selection.current.find(isSameTask) as TaskInSession).session);
        },
        quotes: new Map(
          (options.text === false ? [] : inputs.corpus.patterns).map(({ pattern }) => [
            pattern.id,
            pattern.occurrences.at(-1)?.quote ?? '',
          ]),
        ),
      });
      const trends = trendsOf(selection, driftContext);
      const allInputs = { selection, corpus: corpusForHealth(allTrends(trends), selection, options, workspace) };
      const inputsFor = cachedInputFilter(allInputs);
      return use({
        unfiltered: viewOf(allInputs, trends),
        combinations: combinationsIn(allInputs),
        filteredBy: (filters) => viewOf(inputsFor(filters)),
        *receipts() {
          for (const { session } of bySession(selection.current))
            yield [idOf(session), toReceipt(selection.loadMetrics(session))];
        },
      });
    },
  );
}
