import { resolve } from 'node:path';
import { billIn, billOfTasks, withTaskSpend } from '../../analysis/billing.ts';
import { distinctSessions, type TaskInSession } from '../../analysis/distinct-tasks.ts';
import { computeDriftTrends, DEFAULT_GROUPINGS } from '../../analysis/drift.ts';
import type { LocatedExplanation } from '../../analysis/explanation.ts';
import { SPEND_MEASURE } from '../../analysis/measures.ts';
import { buildReportCaveats, undercountedOutputNotes } from '../../analysis/notes.ts';
import type { ReportScope } from '../../analysis/selection.ts';
import { UserError } from '../../base/errors.ts';
import { plural } from '../../base/excerpt.ts';
import { once } from '../../base/once.ts';
import { describeScorerDifference } from '../../metrics/scorer.ts';
import { createDriftContext } from '../../query/drift-context.ts';
import {
  type ReportCompleteness,
  type ReportOptions,
  type ReportSelection,
  reportCompleteness,
  withSelection,
} from '../../query/report.ts';
import { findUnjudgedInputs } from '../../query/unjudged.ts';
import { readCiTestResults } from '../../scan/job-results.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { computeEfficiency } from '../efficiency/index.ts';
import { judgeAssertions } from './assertion-results.ts';
import { readBaseline, writeBaseline } from './baseline-file.ts';
import type { CustomAssertion } from './compute/assertion-verdict.ts';
import {
  type BaselineFile,
  buildBaselineFile,
  judgeAgainstBaseline,
  scorerOfWindow,
  splitByScorer,
  tasksSinceBaseline,
} from './compute/baseline.ts';
import { MIN_SESSIONS_FOR_SPREAD } from './compute/expected-range.ts';
import { compileGuard } from './compute/guard.ts';
import type { LazyReports } from './compute/guard-metric.ts';
import {
  buildTestResultsVerdict,
  buildUnansweredRunVerdicts,
  buildUnjudgedInputVerdicts,
  judgeWithGaps,
} from './compute/run-verdicts.ts';
import { overallStatus, type Verdict, type VerdictStatus } from './compute/verdict.ts';

export type { CustomAssertion, Verification } from './compute/assertion-verdict.ts';
export type { Verdict } from './compute/verdict.ts';

export interface CheckOptions extends ReportOptions {
  /** The path of a baseline to compare with. */
  baseline?: string;
  /** Writes the baseline from these sessions instead of comparing with it. */
  updateBaseline?: boolean;
  /** Assertions written in code, in addition to those in the settings. */
  assertions?: CustomAssertion[];
  /** The JUnit XML or CTRF files of the job's own test step, or folders of them. */
  results?: string[];
}

export interface CheckReport extends ReportScope, ReportCompleteness {
  passed: boolean;
  /**
   * `no_data` means that nothing failed, but there was no session, a file could not be read, or a check at level
   * `error` lacked data.
   */
  status: VerdictStatus;
  verdicts: Verdict[];
  /** The path of the baseline that was written. */
  updated_baseline: string | null;
}

function createLazyReports(selection: ReportSelection, workspace: Workspace): LazyReports {
  const { scope, window, history, current } = selection;
  const driftContext = createDriftContext(selection, workspace);
  // For the whole window, use the same figures as `obs efficiency` and `obs drift`.
  const windowEfficiency = once(() => computeEfficiency(current, billIn(selection)));
  const isWindow = (entries: TaskInSession[]): boolean => entries.length === current.length;
  return {
    scorer: scope.scorer,
    efficiency: (entries) =>
      isWindow(entries) ? windowEfficiency() : computeEfficiency(entries, billOfTasks(entries, selection.prices)),
    drift: (entries) =>
      computeDriftTrends(isWindow(entries) ? history : entries, window, DEFAULT_GROUPINGS, driftContext),
  };
}

interface BaselineResult {
  verdicts: Verdict[];
  unjudged: LocatedExplanation[];
  notes: string[];
}

function smallBaselineNotes({ sessions }: BaselineFile): string[] {
  if (sessions >= MIN_SESSIONS_FOR_SPREAD) return [];
  return [
    `A baseline of ${plural(sessions, 'session')} shows no spread: it judges fitness alone, by a fixed margin that chance can break.`,
  ];
}

function createAndSaveBaseline(path: string, selection: ReportSelection, workspace: Workspace): BaselineResult {
  const { scope, errors, current } = selection;
  const { sameScorer, others } = splitByScorer(current, scope.scorer);
  const notes =
    others.length > 0
      ? [`The baseline leaves out ${plural(others.length, 'session')} scored with other settings or another version.`]
      : [];
  const [problem] = errors;
  if (problem || sameScorer.length === 0) {
    const cause = problem
      ? `${problem.path}: ${problem.message}`
      : `no session from ${scope.window.from} to ${scope.window.until} to make it from`;
    throw new UserError([`the baseline was not written: ${cause}.`, ...notes].join(' '));
  }
  const baseline = buildBaselineFile(sameScorer, selection);
  writeBaseline(path, baseline, workspace);
  return { verdicts: [], unjudged: [], notes: [...notes, ...smallBaselineNotes(baseline)] };
}

function compareWithBaseline(path: string, selection: ReportSelection): BaselineResult {
  const { current, scope } = selection;
  const baseline = readBaseline(path, scorerOfWindow(selection), scope.filters);
  const since = tasksSinceBaseline(baseline, current);
  const { sameScorer, others } = splitByScorer(since.length > 0 ? since : current, baseline.scorer);
  const unjudged = (since.length > 0 ? others : []).map(({ source, scorer }) => ({
    source,
    line: null,
    why: `It was scored with ${describeScorerDifference(scorer, baseline.scorer)}, and cannot be compared with the baseline.`,
  }));
  const notes = [
    ...(since.length === 0 && current.length > 0 ? ['No session has been added since the baseline was made.'] : []),
    ...smallBaselineNotes(baseline),
  ];
  const judge = (entries: TaskInSession[]): Verdict[] => judgeAgainstBaseline(baseline, entries);
  return { verdicts: since.length > 0 ? judgeWithGaps(sameScorer, judge) : judge(sameScorer), unjudged, notes };
}

/** Checks the sessions against the guards and assertions in the settings, and against a baseline. */
export async function runChecks(options: CheckOptions = {}): Promise<CheckReport> {
  const { baseline, updateBaseline = false, assertions = [] } = options;
  if (updateBaseline && baseline === undefined) throw new UserError('--update-baseline needs --baseline FILE');
  const jobResults = await readCiTestResults(options.results, options.cwd ?? '.');
  return withSelection(
    { ...options, jobResults, isGate: true, useLocalSettings: true },
    'recent',
    async (unpriced, workspace) => {
      const { settings, cwd, store } = workspace;
      const limitsTaskSpend = settings.guards.some(({ metric }) => metric === SPEND_MEASURE.id);
      const selection = limitsTaskSpend ? store.cache.whileReading(() => withTaskSpend(unpriced)) : unpriced;
      if (baseline === undefined && settings.guards.length + settings.assertions.length + assertions.length === 0)
        throw new UserError(
          'nothing to check: put "guards" or "assertions" in obs.config.json, or give --baseline FILE',
        );
      const guards = settings.guards.map((guard) => compileGuard(guard, settings));
      const reports = createLazyReports(selection, workspace);
      const path = baseline === undefined ? null : resolve(cwd, baseline);
      const useBaseline = updateBaseline ? createAndSaveBaseline : compareWithBaseline;
      const baselineResult =
        path === null ? { verdicts: [], unjudged: [], notes: [] } : useBaseline(path, selection, workspace);
      const { unanswered, unjudged } = findUnjudgedInputs(selection, options);
      const verdicts = [
        ...judgeWithGaps(selection.current, (current) =>
          guards.flatMap((judge) => judge({ ...selection, current }, reports)),
        ),
        ...baselineResult.verdicts,
        ...(await judgeAssertions(selection, workspace, assertions)),
        ...(jobResults ? [buildTestResultsVerdict(jobResults)] : []),
        ...buildUnansweredRunVerdicts(unanswered, selection.current),
        ...buildUnjudgedInputVerdicts([...unjudged, ...baselineResult.unjudged]),
      ];
      const judged = overallStatus(verdicts);
      const status =
        judged === 'passed' && (selection.current.length === 0 || selection.errors.length > 0) ? 'no_data' : judged;
      const countsTokens = verdicts.some(({ unit, source }) => unit === 'tokens' && source === 'static');
      const notes = [
        ...baselineResult.notes,
        ...buildReportCaveats(selection),
        ...(countsTokens ? undercountedOutputNotes(distinctSessions(selection.current)) : []),
      ];
      return {
        passed: status === 'passed',
        status,
        ...selection.scope,
        verdicts,
        updated_baseline: updateBaseline ? path : null,
        ...reportCompleteness(selection, notes),
      };
    },
  );
}
