import { type FitnessRank, rankFitness } from '../../analysis/fitness-rank.ts';
import { type Gate, judgeSessions, unreadableFileExplanation, validateThreshold } from '../../analysis/gate.ts';
import { type SpendSummary, spendOfSessions } from '../../analysis/spend-summary.ts';
import { undoForgetText } from '../../analysis/suggested-commands.ts';
import { withoutStreamCopies } from '../../analysis/versions.ts';
import { sessionMatchesFilters } from '../../analysis/window.ts';
import { type FileProblem, UserError } from '../../base/errors.ts';
import { isInside, realPathOf } from '../../config/repository.ts';
import { toSessionSummary } from '../../metrics/compact.ts';
import { parsePersonName, withPerson } from '../../metrics/person.ts';
import type { SessionMetrics, SessionSummary } from '../../metrics/schema.ts';
import { isComparable } from '../../metrics/scorer.ts';
import { withStoredTestResults, withTestResults } from '../../metrics/test-results.ts';
import { withoutText } from '../../metrics/transcript-text.ts';
import { loadSessionAtPath } from '../../query/lookup.ts';
import { rebillResumedStreams } from '../../query/running-totals.ts';
import { findInputs } from '../../scan/inputs.ts';
import { readCiTestResults } from '../../scan/job-results.ts';
import { emptyLogFolderProblems, problemsForEmptyPaths } from '../../scan/named-paths.ts';
import { projectOfTranscript, requireLastSession } from '../../scan/newest.ts';
import { scoreTranscripts, warnIfNoSignals } from '../../scan/score-many.ts';
import {
  attachPerson,
  attachTestResults,
  needsScoring,
  type ScoredTranscript,
  storeScored,
} from '../../scan/store-scored.ts';
import { findUnansweredRuns } from '../../scan/unanswered.ts';
import type { DiscoveredFiles } from '../../sources/discover.ts';
import type { Transcript } from '../../sources/format.ts';
import type { SessionProjectRef } from '../../workspace/project-locations.ts';
import type { LocalProject } from '../../workspace/projects.ts';
import { createSessionAccess } from '../../workspace/session-access.ts';
import { type CommonOptions, type Workspace, withWorkspace } from '../../workspace/workspace.ts';
import { FailureCollector, type PatternSummary } from '../failures/index.ts';
import { onceProjectsAreKnown } from './known-projects.ts';
import { OutFolder, writeCopyBesideTranscript } from './metrics-copies.ts';

export interface ScoreOptions extends CommonOptions {
  /** Only the newest session: this project's, or the newest under the paths if there are any. */
  last?: boolean;
  /** Only this project's sessions, by name or folder. */
  project?: string;
  /** Whose metrics these are. The name is stored with them, and stays when text is removed. */
  person?: string;
  /** False does not store the metrics. */
  store?: boolean;
  /** A folder to copy the metrics files to. */
  out?: string;
  /**
   * False strips transcript text from the result. Copies in `out` and next to a transcript include text only if this is
   * true.
   */
  text?: boolean;
  /**
   * In a repository, a gate and an `out` folder inside it cover only that repository's sessions, unless this is set.
   */
  allProjects?: boolean;
  /** @internal Keeps file paths when text is removed. */
  keepsPaths?: boolean;
  /** @internal Called if `last` leaves other transcripts unstored. */
  onUnstored?(): void;
  /** @internal Called for a session that is scored but not stored, because it was forgotten. */
  onForgotten?(): void;
  failUnder?: number;
  /** The JUnit XML or CTRF files of the job's own test step, or folders of them. */
  results?: string[];
}

export interface ScoreResult<Session = SessionMetrics> {
  sessions: Session[];
  errors: FileProblem[];
  /** False if a given path could not be used. */
  complete: boolean;
  target: number;
  spend: SpendSummary;
  /** Set only if a single session was scored. */
  standing: FitnessRank | null;
  /** The folders that metrics files were written to. */
  written_to: string[];
  /** How many sessions were written to `out`, including stored sessions whose transcripts are gone. */
  shared_sessions: number;
  /** The recurring failure patterns that occur in these sessions. */
  failure_patterns: PatternSummary[];
  gate: Gate | null;
}

function rankInHistory(session: SessionSummary, { store, engine: { scorer } }: Workspace): FitnessRank | null {
  if (session.session_average_fitness === null) return null;
  const others = store.fitnessOfSessions(
    (each) => !each.isSubAgent && isComparable(each.scorer, scorer) && each.scorer.version === scorer.version,
    session.session_key,
  );
  return rankFitness(session.session_average_fitness, others);
}

/** A gate is limited to the current repository, and so is an `--out` folder inside it. */
function isLimitedToProject(
  { failUnder, last }: ScoreOptions,
  out: OutFolder | null,
  { projects }: Workspace,
): boolean {
  const here = projects.current();
  return (
    !last && (failUnder !== undefined || (out !== null && here !== null && isInside(realPathOf(out.path), here.folder)))
  );
}

/** Also writes the stored sessions whose transcripts are gone. */
function copyRemainingStoredSessions(
  out: OutFolder,
  isWanted: (session: SessionSummary) => boolean,
  { store, view, projects }: Workspace,
  errors: FileProblem[],
): void {
  const stored = store.sessions({}, errors);
  projects.addStored();
  for (const session of stored.filter(({ session_key }) => !out.written.has(session_key)))
    if (isWanted(session)) out.add(view(store.withoutForgotten(session.loadStored())));
}

/** True if the stored metrics are for the same run, but include sub-agents whose logs have since been deleted. */
function hasLostSubAgentLogs(read: SessionMetrics, stored: SessionMetrics): boolean {
  const lastResponse = (session: SessionMetrics): string | undefined =>
    session.task_metrics.at(-1)?.responses.at(-1)?.id;
  return (
    stored.totals.missing_sub_agent_logs < read.totals.missing_sub_agent_logs &&
    lastResponse(stored) === lastResponse(read)
  );
}

/** When run outside any project, a transcript given by path is scored with its own project's settings. */
function hasLocalSettings({ projects, engine, engines }: Workspace): boolean {
  return projects.current() !== null || engine !== engines.base();
}

function noProjectSessionsError(
  { project }: ScoreOptions,
  here: LocalProject | null,
  others: SessionSummary[],
  hasText: boolean,
): UserError {
  if (here)
    return new UserError(`no session of the project at ${here.folder}; give their paths, --project or --all-projects`);
  const names = [...new Set(others.map((each) => each.project ?? '(none)'))].sort();
  return new UserError(
    `no session of the project "${project}"${hasText ? `; the projects are: ${names.join(', ')}` : ''}`,
  );
}

async function scoreLastSession(
  inputs: DiscoveredFiles,
  anyProject: boolean,
  { failUnder, onUnstored }: ScoreOptions,
  workspace: Workspace,
  problems: FileProblem[],
): Promise<ScoredTranscript[]> {
  let newest: ScoredTranscript | undefined;
  try {
    newest = await requireLastSession(inputs, { anyProject, isGate: failUnder !== undefined }, workspace, problems);
    return [newest];
  } finally {
    const isUnstored = (each: Transcript): boolean => each !== newest?.transcript && needsScoring(each, workspace);
    if (workspace.storesMetrics && !anyProject && inputs.transcripts.some(isUnstored)) onUnstored?.();
  }
}

async function scoreInWorkspace(
  workspace: Workspace,
  paths: string[],
  options: ScoreOptions,
  onSession?: (metrics: SessionMetrics) => void,
): Promise<ScoreResult<SessionSummary>> {
  const { last, project, failUnder, text = true, keepsPaths } = options;
  const { store, storesMetrics, view, projects } = workspace;
  const isNamed = paths.length > 0;
  const person = parsePersonName(options.person);
  const out =
    options.out === undefined
      ? null
      : new OutFolder(options.out, keepsPaths ? undefined : options.text, person, workspace);
  const results = await readCiTestResults(options.results, workspace.cwd);
  const inputs = await findInputs(paths, workspace);
  const problems = [...inputs.problems];
  const onlyHere = isLimitedToProject(options, out, workspace);
  const projectRefs =
    onlyHere && !isNamed && !projects.current()?.isRepository ? inputs.transcripts.map(projectOfTranscript) : [];
  const sessionAccess = createSessionAccess(paths, { ...options, onlyHere }, projectRefs, workspace);
  const filters = projects.resolveFilters({ project });
  const fitsProject = (session: SessionSummary): boolean => sessionMatchesFilters(projects.withName(session), filters);
  const forDisplay = <Session extends SessionSummary>(session: Session): Session =>
    text ? session : withoutText(session, keepsPaths);
  const scored: SessionSummary[] = [];
  const others: SessionSummary[] = [];
  const withoutMetrics: Transcript[] = [];
  const failures = new FailureCollector(workspace);
  let hasStored = false;

  // With several sessions, test results apply only to this run: they cannot be attributed to any one session.
  const storesResults = last || inputs.transcripts.length === 1;
  const scoreAll = (): AsyncIterable<ScoredTranscript> => {
    const choice = isNamed && hasLocalSettings(workspace) ? 'here' : 'own';
    const all = scoreTranscripts(inputs.transcripts, workspace, problems, choice);
    const usesNames =
      project !== undefined || out !== null || onSession !== undefined || sessionAccess.project !== null;
    return usesNames && inputs.transcripts.length > 1 ? onceProjectsAreKnown(all, workspace) : all;
  };
  const batch = last ? await scoreLastSession(inputs, isNamed, options, workspace, problems) : scoreAll();
  const loggedProjects: (SessionProjectRef & { session_key: string })[] = [];
  for await (const withoutPerson of batch) {
    if (storesResults && withoutPerson.metrics) projects.addSessions([withoutPerson.metrics]);
    const isWanted =
      !withoutPerson.metrics || (fitsProject(withoutPerson.metrics) && sessionAccess.allows(withoutPerson.metrics));
    const each = isWanted ? attachPerson(withoutPerson, person) : withoutPerson;
    const judged = isWanted ? attachTestResults(each, results) : each;
    const shouldStore = storesMetrics && (!each.metrics || fitsProject(each.metrics));
    const saved = shouldStore ? await storeScored(storesResults ? judged : each, workspace, problems) : null;
    if (saved) {
      hasStored = true;
      writeCopyBesideTranscript(each.transcript.path, saved, options.text === true, workspace);
    }
    if (!judged.metrics) {
      withoutMetrics.push(each.transcript);
      continue;
    }
    const isForgotten = store.isForgotten(judged.metrics);
    if (isForgotten && !isNamed && !last && failUnder === undefined) continue;
    if (!isWanted) {
      others.push(toSessionSummary(view(judged.metrics)));
      continue;
    }
    if (isForgotten) {
      const { source } = judged.metrics;
      workspace.warn(`${source}: forgotten, so not stored; ${undoForgetText(source, workspace.cwd)}`);
      options.onForgotten?.();
    }
    const isAsStored =
      saved !== null && workspace.engines.forSession(saved) === (judged.engine ?? workspace.engines.forSession(saved));
    const metrics = view(
      withPerson(
        saved && hasLostSubAgentLogs(judged.metrics, saved) ? withTestResults(saved, results) : judged.metrics,
        person ?? saved?.person,
      ),
    );
    // The copy includes everything in the stored metrics, such as test results from an earlier run.
    out?.add(isAsStored && !results ? view(saved) : saved ? withStoredTestResults(metrics, [saved]) : metrics);
    onSession?.(forDisplay(metrics));
    const { session_key, project: name, project_path, project_remote, source } = judged.metrics;
    loggedProjects.push({ session_key, project: name, project_path, project_remote, source });
    scored.push(toSessionSummary(metrics));
    failures.add(saved ? view(saved) : metrics);
  }
  if (out && !isNamed && !last)
    copyRemainingStoredSessions(
      out,
      (session) => fitsProject(session) && sessionAccess.allows(session),
      workspace,
      problems,
    );
  out?.eraseUnwantedData();

  const search = { onlyScripted: !isNamed, filters, allows: sessionAccess.allows };
  const unanswered =
    failUnder === undefined ? [] : findUnansweredRuns(withoutMetrics, last ? [] : inputs.emptyLogs, search, workspace);
  const hasResult = scored.length + unanswered.length + (out?.written.size ?? 0) > 0;
  if (!hasResult && others.length > 0) throw noProjectSessionsError(options, sessionAccess.project, others, text);
  if (!last && project === undefined) inputs.markScanned(problems);
  const sinceLast = last && scored[0] && { onlyHere: true, writtenFrom: Date.parse(scored[0].started_at) };
  const errors = createSessionAccess(paths, { ...options, onlyHere, ...sinceLast }, scored, workspace).filterProblems(
    problems,
  );
  if (!last) errors.push(...problemsForEmptyPaths(inputs, [...scored, ...others], errors, workspace.cwd));
  const withTasks = scored.filter((session) => session.task_metrics.length > 0);
  if (!isNamed && withTasks.length + errors.length === 0 && !out?.written.size)
    errors.push(...emptyLogFolderProblems(workspace));
  warnIfNoSignals(scored, workspace);

  // Unless the results waited, the first ones were named before the last ones' projects were known.
  projects.addSessions(loggedProjects);
  const sessions = scored.map((session, at) => forDisplay(projects.withName(session, loggedProjects[at])));
  const distinct = withoutStreamCopies(sessions);
  const rebilled = rebillResumedStreams(distinct);
  return {
    sessions,
    errors,
    complete: !errors.some(({ path }) => inputs.named.has(path)),
    target: workspace.settings.target,
    spend: spendOfSessions(
      distinct.map((session) => rebilled.get(session) ?? session),
      workspace.prices,
    ),
    standing: withTasks.length === 1 && withTasks[0] ? rankInHistory(withTasks[0], workspace) : null,
    written_to: [...(hasStored ? [store.metrics.path] : []), ...(out?.written.size ? [out.path] : [])],
    shared_sessions: out?.written.size ?? 0,
    failure_patterns: failures.saveAndSummarisePatterns(text),
    gate:
      failUnder === undefined
        ? null
        : judgeSessions(distinct, failUnder, {
            unanswered,
            unjudged: errors.map(unreadableFileExplanation),
          }),
  };
}

/** Like `scorePaths`, but passes each session's metrics to a callback and keeps only summaries in memory. */
export async function scoreStreaming(
  paths: string[],
  options: ScoreOptions,
  onSession?: (metrics: SessionMetrics) => void,
): Promise<ScoreResult<SessionSummary>> {
  validateThreshold(options.failUnder);
  return withWorkspace({ ...options, paths }, options.store === false ? 'read' : 'record', (workspace) =>
    scoreInWorkspace(workspace, paths, options, onSession),
  );
}

/** Scores the transcripts under the paths, or in the default log folders if none is given, and stores the metrics. */
export async function scorePaths(paths: string[], options: ScoreOptions = {}): Promise<ScoreResult> {
  const sessions: SessionMetrics[] = [];
  return { ...(await scoreStreaming(paths, options, (metrics) => sessions.push(metrics))), sessions };
}

/** Scores the single session at a path without storing it. */
export function scoreSession(path: string, options: CommonOptions = {}): Promise<SessionMetrics> {
  return withWorkspace(options, 'read', async (workspace) => workspace.view(await loadSessionAtPath(path, workspace)));
}
