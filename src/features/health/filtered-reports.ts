import type { TaskDiagnosis } from '../../analysis/diagnosis.ts';
import type { TaskInSession } from '../../analysis/distinct-tasks.ts';
import { type DriftTrends, flattenTrends, type TrendWithSeries } from '../../analysis/drift.ts';
import type { SessionRow } from '../../analysis/row-schema.ts';
import { buildSessionRow, createSessionIdLookup, type SessionIdLookup } from '../../analysis/rows.ts';
import { createFeedbackFilter, narrowSelection } from '../../analysis/selection.ts';
import { GROUP_NAME_GETTERS, groupTasksBySession, type SessionTasks } from '../../analysis/session-work.ts';
import type { SuggestedCommands } from '../../analysis/suggested-commands.ts';
import { FILTER_NAMES, type Filters } from '../../analysis/window.ts';
import { createDriftContext } from '../../query/drift-context.ts';
import { type ReportSelection, withSelection } from '../../query/report.ts';
import type { TimelineChange } from '../../render/page-data.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import {
  filterListedPatterns,
  type HealthCorpusData,
  listRecordedFixes,
  type PatternWithEntries,
  summarisePatternsInWindow,
  updateAndLoadHealthCorpus,
} from '../failures/index.ts';
import { type Receipt, toReceipt } from '../receipt/index.ts';
import { findTimelineChanges } from './compute/changes.ts';
import {
  buildHealthReport,
  computeHealthTrends,
  type HealthReport,
  type HealthReportOptions,
  loadHealthShipping,
  suggestedCommandsForReport,
  validateHealthOptions,
} from './report.ts';

/** A health report, plus the data for its charts and session table. */
export interface HealthPageData {
  report: HealthReport;
  commands: SuggestedCommands;
  overall: TrendWithSeries[];
  changes: TimelineChange[];
  sessions: SessionRow[];
  /** The id of the session row that contains a task. */
  rowOf(pointer: TaskDiagnosis): string;
  /** The quote of each failure pattern's newest occurrence, by pattern id. Empty when text is off. */
  quotes: Map<string, string>;
}

export interface FilterableHealthData {
  unfiltered: HealthPageData;
  /** The combinations of project, agent and model in the window. Names missing from the log are omitted. */
  combinations: Filters[];
  /** The `obs health-report` result with these extra filters. It still works after the store is closed. */
  filteredBy(filters: Filters): HealthPageData;
  /** A receipt for each session in the window, with its row id. Sessions are loaded one at a time. */
  receipts(): Iterable<[id: string, receipt: Receipt]>;
}

interface FilterableInputs {
  selection: ReportSelection;
  corpus: HealthCorpusData<PatternWithEntries[]>;
}

function filterHealthInputs(
  { selection: wider, corpus }: FilterableInputs,
  filters: Filters,
  { projects }: Workspace,
): FilterableInputs {
  const narrowed = narrowSelection(wider, projects.resolveFilters(filters));
  const selection = {
    ...narrowed,
    scope: { ...narrowed.scope, filters: projects.resolveFilters(narrowed.scope.filters) },
  };
  const fits = createFeedbackFilter(selection);
  return {
    selection,
    corpus: { ...corpus, patterns: filterListedPatterns(corpus.patterns, fits), ratings: corpus.ratings.filter(fits) },
  };
}

/** Applies filters one at a time and caches each step, so a view's cost depends on its own size and not the total. */
function createCachedInputFilter(
  allInputs: FilterableInputs,
  workspace: Workspace,
): (filters: Filters) => FilterableInputs {
  const known = new Map<string, FilterableInputs>();
  return (filters) => {
    let [inputs, path] = [allInputs, ''];
    for (const name of FILTER_NAMES.filter((each) => filters[each])) {
      path += JSON.stringify([name, filters[name]]);
      inputs = known.get(path) ?? filterHealthInputs(inputs, { [name]: filters[name] }, workspace);
      known.set(path, inputs);
    }
    return inputs;
  };
}

/** Most filters keep all of a session's tasks, so its row can be reused. */
function createCachedRowBuilder(
  { current, prices }: ReportSelection,
  idOf: SessionIdLookup,
): (work: SessionTasks) => SessionRow {
  const fullRows = new Map(
    groupTasksBySession(current).map((work) => [work.session, buildSessionRow(work, idOf, prices)]),
  );
  return (work) => {
    const row = fullRows.get(work.session);
    return row?.tasks === work.tasks.length ? row : buildSessionRow(work, idOf, prices);
  };
}

function listFilterCombinations({ selection }: FilterableInputs): Filters[] {
  const distinct = new Set(
    selection.current.map((entry) =>
      JSON.stringify(
        Object.fromEntries(FILTER_NAMES.map((name) => [name, GROUP_NAME_GETTERS[name](entry) || undefined])),
      ),
    ),
  );
  return Array.from(distinct, (text) => JSON.parse(text));
}

/** Calls `use` with the health report for any filters. Loads all history, as a filtered trend may need old sessions. */
export async function withFilterableHealthData<Result>(
  options: HealthReportOptions,
  use: (views: FilterableHealthData) => Result | Promise<Result>,
): Promise<Result> {
  validateHealthOptions(options);
  return withSelection(
    { ...options, isGate: options.failUnder !== undefined },
    'recent',
    async (selection, workspace) => {
      const driftContext = createDriftContext(selection, workspace);
      const idOf = createSessionIdLookup(selection.sessions);
      const rowFor = createCachedRowBuilder(selection, idOf);
      const shippingOf = loadHealthShipping(selection, options, workspace);
      const allTrends = computeHealthTrends(selection, driftContext);
      const {
        patterns: { listed, fixes },
        ratings,
      } = updateAndLoadHealthCorpus(flattenTrends(allTrends), selection, options, workspace, {
        readPatterns: (corpus) => ({
          listed: corpus.patterns.filter(({ isListed }) => isListed),
          fixes: listRecordedFixes(corpus, options),
        }),
        none: { listed: [], fixes: [] },
      });
      const viewOf = (
        inputs: FilterableInputs,
        trends: DriftTrends = computeHealthTrends(inputs.selection, driftContext),
      ): HealthPageData => ({
        report: buildHealthReport(
          {
            ...inputs,
            shippingOf,
            corpus: {
              ...inputs.corpus,
              patterns: summarisePatternsInWindow(inputs.corpus.patterns, inputs.selection, options, workspace),
            },
          },
          trends,
          options,
          workspace,
        ),
        commands: suggestedCommandsForReport(inputs.selection, options, workspace),
        overall: trends.overall,
        changes: findTimelineChanges(trends.overall[0].series(), driftContext, fixes),
        sessions: groupTasksBySession(inputs.selection.current).map(rowFor),
        rowOf: ({ session_id, task: number, overall_fitness }) => {
          const isSameTask = (each: TaskInSession): boolean =>
            each.session.session_id === session_id &&
            each.number === number &&
            each.task.overall_fitness === overall_fitness;
          return idOf((inputs.selection.current.find(isSameTask) as TaskInSession).session);
        },
        quotes: new Map(
          (options.text === false ? [] : inputs.corpus.patterns).map(({ pattern, latestQuote }) => [
            pattern.id,
            latestQuote(),
          ]),
        ),
      });
      const allInputs = { selection, corpus: { patterns: listed, ratings } };
      const inputsFor = createCachedInputFilter(allInputs, workspace);
      return use({
        unfiltered: viewOf(allInputs, allTrends),
        combinations: listFilterCombinations(allInputs),
        filteredBy: (filters) => viewOf(inputsFor(filters)),
        *receipts() {
          for (const { session } of groupTasksBySession(selection.current))
            yield [
              idOf(session),
              toReceipt(selection.loadMetrics(session), undefined, {
                prices: selection.prices,
                shippingOf: ({ task }) => shippingOf({ session, task }),
              }),
            ];
        },
      });
    },
  );
}
