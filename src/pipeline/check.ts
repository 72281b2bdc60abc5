import { resolve } from 'node:path';
import { sessionsOf, type TaskInSession } from '../analysis/distinct-tasks.ts';
import { driftOf, USUAL_GROUPINGS } from '../analysis/drift.ts';
import { billedFor, efficiencyOf } from '../analysis/efficiency.ts';
import type { Explanation } from '../analysis/explanation.ts';
import { billingNotes, caveatsOf } from '../analysis/notes.ts';
import { billedIn, type Scope } from '../analysis/selection.ts';
import { UserError } from '../base/errors.ts';
import { plural } from '../base/excerpt.ts';
import { once } from '../base/once.ts';
import type { CustomAssertion } from '../checks/assertion-verdict.ts';
import {
  type Baseline,
  baselineOf,
  byScorer,
  judgeBaseline,
  scorerOfWindow,
  sinceBaseline,
} from '../checks/baseline.ts';
import type { Reports } from '../checks/gauge.ts';
import { guardJudge } from '../checks/guard.ts';
import { despiteGaps, resultsVerdict, unansweredVerdicts, unjudgedVerdicts } from '../checks/run-verdicts.ts';
import { FEWEST_FOR_A_SPREAD } from '../checks/usual-range.ts';
import { overallStatus, type Status, type Verdict } from '../checks/verdict.ts';
import { differenceFrom } from '../metrics/scorer.ts';
import { judgeAssertions } from './assertion-results.ts';
import { readBaseline, writeBaseline } from './baseline-file.ts';
import { jobResultsOf } from './job-results.ts';
import {
  type Completeness,
  completenessOf,
  type Reported,
  type ReportOptions,
  stepsReader,
  withSelection,
} from './report.ts';
import { surroundingsOf } from './surroundings.ts';
import { leftOutOf } from './unjudged.ts';
import type { Workspace } from './workspace.ts';

export interface CheckOptions extends ReportOptions {
  /** The path of a baseline to compare with. */
  baseline?: string;
  /** Writes the baseline from these sessions, and does not compare with it. */
  updateBaseline?: boolean;
  /** Assertions in code, beside those in the settings. */
  assertions?: CustomAssertion[];
  /** The JUnit XML or CTRF files of the job's own test step, or folders of them. */
  results?: string[];
}

export interface CheckReport extends Scope, Completeness {
  passed: boolean;
  /** `no_data`: nothing failed, but there was no session, a file could not be read, or a check at level `error` lacked data. */
  status: Status;
  verdicts: Verdict[];
  /** The baseline that was written. */
  updated_baseline: string | null;
}

function reportsOf(selection: Reported, workspace: Workspace): Reports {
  const { scope, window, history, current } = selection;
  const withSteps = stepsReader(selection);
  const surroundings = surroundingsOf(selection, workspace);
  // For the whole window, the figures are those of `obs efficiency` and `obs drift`.
  const ofWindow = once(() => efficiencyOf(current.map(withSteps), billedIn(selection)));
  const isWindow = (entries: TaskInSession[]): boolean => entries.length === current.length;
  return {
    scorer: scope.scorer,
    efficiency: (entries) =>
      isWindow(entries) ? ofWindow() : efficiencyOf(entries.map(withSteps), billedFor(entries)),
    drift: (entries) => driftOf(isWindow(entries) ? history : entries, window, USUAL_GROUPINGS, surroundings),
  };
}

interface BaselineResult {
  verdicts: Verdict[];
  unjudged: Explanation[];
  notes: string[];
}

function spreadNotes({ sessions }: Baseline): string[] {
  if (sessions >= FEWEST_FOR_A_SPREAD) return [];
  return [
    `A baseline of ${plural(sessions, 'session')} shows no spread: it judges fitness alone, by a fixed margin that chance can break.`,
  ];
}

function makeBaseline(path: string, selection: Reported, workspace: Workspace): BaselineResult {
  const { scope, errors, current } = selection;
  const { alike, others } = byScorer(current, scope.scorer);
  const notes =
    others.length > 0
      ? [`The baseline leaves out ${plural(others.length, 'session')} scored with other settings or another version.`]
      : [];
  const [problem] = errors;
  if (problem || alike.length === 0) {
    const cause = problem
      ? `${problem.path}: ${problem.message}`
      : `no session from ${scope.window.from} to ${scope.window.until} to make it from`;
    throw new UserError([`the baseline was not written: ${cause}.`, ...notes].join(' '));
  }
  const baseline = baselineOf(alike, selection);
  writeBaseline(path, baseline, workspace);
  return { verdicts: [], unjudged: [], notes: [...notes, ...spreadNotes(baseline)] };
}

function compareWithBaseline(path: string, selection: Reported): BaselineResult {
  const { current, scope } = selection;
  const baseline = readBaseline(path, scorerOfWindow(selection), scope.filters);
  const since = sinceBaseline(baseline, current);
  const { alike, others } = byScorer(since.length > 0 ? since : current, baseline.scorer);
  const unjudged = (since.length > 0 ? others : []).map(({ source, scorer }) => ({
    source,
    line: null,
    why: `It was scored with ${differenceFrom(scorer, baseline.scorer)}, and cannot be set against the baseline.`,
  }));
  const notes = [
    ...(since.length === 0 && current.length > 0 ? ['No session has been added since the baseline was made.'] : []),
    ...spreadNotes(baseline),
  ];
  const judge = (entries: TaskInSession[]): Verdict[] => judgeBaseline(baseline, entries);
  return { verdicts: since.length > 0 ? despiteGaps(alike, judge) : judge(alike), unjudged, notes };
}

/** Judges the sessions by the guards and assertions in the settings, and against a baseline. */
export async function runChecks(options: CheckOptions = {}): Promise<CheckReport> {
  const { baseline, updateBaseline = false, assertions = [] } = options;
  if (updateBaseline && baseline === undefined) throw new UserError('--update-baseline needs --baseline FILE');
  const jobResults = await jobResultsOf(options.results, options.cwd ?? '.');
  return withSelection(
    { ...options, jobResults, isGate: true, appliesSettingsHere: true },
    'recent',
    async (selection, workspace) => {
      const { settings, cwd } = workspace;
      if (baseline === undefined && settings.guards.length + settings.assertions.length + assertions.length === 0)
        throw new UserError(
          'nothing to check: put "guards" or "assertions" in obs.config.json, or give --baseline FILE',
        );
      const guards = settings.guards.map((guard) => guardJudge(guard, settings));
      const reports = reportsOf(selection, workspace);
      const path = baseline === undefined ? null : resolve(cwd, baseline);
      const useBaseline = updateBaseline ? makeBaseline : compareWithBaseline;
      const ofBaseline =
        path === null ? { verdicts: [], unjudged: [], notes: [] } : useBaseline(path, selection, workspace);
      const { unanswered, unjudged } = leftOutOf(selection, options, workspace);
      const verdicts = [
        ...despiteGaps(selection.current, (current) =>
          guards.flatMap((judge) => judge({ ...selection, current }, reports)),
        ),
        ...ofBaseline.verdicts,
        ...(await judgeAssertions(selection, workspace, assertions)),
        ...(jobResults ? [resultsVerdict(jobResults)] : []),
        ...unansweredVerdicts(unanswered, selection.current),
        ...unjudgedVerdicts([...unjudged, ...ofBaseline.unjudged]),
      ];
      const judged = overallStatus(verdicts);
      const status =
        judged === 'passed' && (selection.current.length === 0 || selection.errors.length > 0) ? 'no_data' : judged;
      const countsTokens = verdicts.some(({ unit, source }) => unit === 'tokens' && source === 'static');
      const notes = [
        ...ofBaseline.notes,
        ...caveatsOf(selection),
        ...(countsTokens ? billingNotes(sessionsOf(selection.current)) : []),
      ];
      return {
        passed: status === 'passed',
        status,
        ...selection.scope,
        verdicts,
        updated_baseline: updateBaseline ? path : null,
        ...completenessOf(selection, notes),
      };
    },
  );
}
