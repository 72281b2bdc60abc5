import { type DriftTrends, flattenTrends, type TrendWithSeries } from '../../analysis/drift.ts';
import { createSessionIdLookup } from '../../analysis/rows.ts';
import { createFeedbackFilter, narrowSelection, type Selection, selectByOrigin } from '../../analysis/selection.ts';
import { groupTasksBySession, listFilterCombinations } from '../../analysis/session-work.ts';
import type { ShippingLookup } from '../../analysis/shipped.ts';
import type { SuggestedCommands } from '../../analysis/suggested-commands.ts';
import { FILTER_NAMES, type Filters } from '../../analysis/window.ts';
import { once } from '../../base/once.ts';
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
import { createReceiptFileLookup, type ReceiptFile, type ReceiptSettings } from './receipt-files.ts';
import {
  buildHealthReport,
  computeHealthTrends,
  type HealthReport,
  type HealthReportOptions,
  loadHealthShipping,
  suggestedCommandsForReport,
  validateHealthOptions,
} from './report.ts';

/** A health report, plus the data for its charts and lists of sessions. */
export interface HealthPageData {
  report: HealthReport;
  commands: SuggestedCommands;
  overall: TrendWithSeries[];
  changes: TimelineChange[];
  selection: Selection;
  /** The listed failure patterns, with the entries that fit the filters. */
  patterns: PatternWithEntries[];
  shippingOf: ShippingLookup;
  hasText: boolean;
}

export interface ReceiptSource {
  /** The id of the session's row. */
  id: string;
  load(): Receipt;
  /** Null if only `load` can give the receipt. */
  file: ReceiptFile | null;
}

export interface FilterableHealthData {
  /** Without the page's filters. */
  selection: Selection;
  target: number;
  hasText: boolean;
  /** The combinations of project, agent and model in the window. Names missing from the log are omitted. */
  combinations: Filters[];
  /** The `obs health-report` result with these extra filters. */
  filteredBy(filters: Filters): HealthPageData;
  /** These filters without the agent, if all the work that the others leave is that agent's. */
  withoutNeedlessAgent(filters: Filters): Filters;
  /** One for each session in the window. */
  listReceipts(): ReceiptSource[];
  receiptSettings: ReceiptSettings;
  /** The user's setting. */
  threads: number | undefined;
}

interface FilterableInputs {
  selection: ReportSelection;
  corpus: HealthCorpusData<PatternWithEntries[]>;
  /** The entries of all the patterns. */
  entries: PatternWithEntries['entries'];
}

function toInputs(selection: ReportSelection, corpus: FilterableInputs['corpus']): FilterableInputs {
  return { selection, corpus, entries: corpus.patterns.flatMap(({ entries }) => entries) };
}

function filterHealthInputs(
  { selection: wider, corpus, entries }: FilterableInputs,
  filters: Filters,
  { projects }: Workspace,
): FilterableInputs {
  const narrowed = narrowSelection(wider, projects.resolveFilters(filters));
  const selection = {
    ...narrowed,
    scope: { ...narrowed.scope, filters: projects.resolveFilters(narrowed.scope.filters) },
  };
  const fits = createFeedbackFilter(selection);
  const kept = selectByOrigin(entries, selection.scope.filters);
  const patterns = filterListedPatterns(corpus.patterns, (entry) => kept.has(entry) && fits(entry));
  return toInputs(selection, { ...corpus, patterns, ratings: corpus.ratings.filter(fits) });
}

function sizeOf({ selection, corpus, entries }: FilterableInputs): number {
  return selection.sessions.length + corpus.ratings.length + entries.length;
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
      const hasText = options.text !== false;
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
        ...{ selection: inputs.selection, patterns: inputs.corpus.patterns, shippingOf, hasText },
      });
      const allInputs = toInputs(selection, { patterns: listed, ratings });
      const inputsFor = createCachedInputFilter(allInputs, workspace);
      const unfiltered = once(() => viewOf(allInputs, allTrends));
      return use({
        ...{ selection, target: workspace.settings.target, hasText },
        combinations: listFilterCombinations(selection.current),
        filteredBy: (filters) =>
          FILTER_NAMES.some((name) => filters[name]) ? viewOf(inputsFor(filters)) : unfiltered(),
        withoutNeedlessAgent({ project, agent, model }) {
          const isNeedless = sizeOf(inputsFor({ project, agent })) === sizeOf(inputsFor({ project }));
          return { project, agent: isNeedless ? undefined : agent, model };
        },
        listReceipts() {
          const fileOf = createReceiptFileLookup(workspace, shippingOf);
          return groupTasksBySession(selection.current).map(({ session }) => ({
            id: idOf(session),
            file: fileOf(session),
            load: () =>
              toReceipt(selection.loadMetrics(session), undefined, {
                prices: selection.prices,
                shippingOf: ({ task }) => shippingOf({ session, task }),
              }),
          }));
        },
        receiptSettings: { scorer: workspace.engine.scorer, prices: workspace.settings.prices, hasText },
        threads: workspace.settings.threads,
      });
    },
  );
}
