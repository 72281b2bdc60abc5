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

/** A health report, plus the data for its charts and session table. */
export interface HealthView {
  report: HealthReport;
  overall: TrendSeries[];
  changes: TimelineChange[];
  sessions: SessionRow[];
  /** The id of the session row that contains a task. */
  rowOf(pointer: TaskPointer): string;
  /** The quote of each failure pattern's newest occurrence, by pattern id. Empty when text is off. */
  quotes: Map<string, string>;
}

export interface HealthViews {
  unfiltered: HealthView;
  /** The combinations of project, agent and model in the window. Names missing from the log are omitted. */
  combinations: Filters[];
  /** The `obs health-report` result with these extra filters. It still works after the store is closed. */
  filteredBy(filters: Filters): HealthView;
  /** A receipt for each session in the window, with its row id. Sessions are loaded one at a time. */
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

/** Applies filters one at a time and caches each step, so a view's cost depends on its own size and not the total. */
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

/** Most filters keep all of a session's tasks, so its row can be reused. */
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

/** Loads all history, because the trend for one model in one project may need much older sessions. */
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
        changes: changesDuring(trends.overall[0]?.series ?? [], driftContext, inputs.corpus.fixes),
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
