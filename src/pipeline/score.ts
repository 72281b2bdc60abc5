import { checkThreshold, type Gate, judgeSessions, unreadable } from '../analysis/gate.ts';
import { type Standing, standingOf } from '../analysis/standing.ts';
import { withoutStreamCopies } from '../analysis/versions.ts';
import { sessionFits } from '../analysis/window.ts';
import { type FileProblem, UserError } from '../base/errors.ts';
import { groupBy } from '../base/group.ts';
import { isInside, realPathOf } from '../config/repository.ts';
import { summaryOf } from '../metrics/packing.ts';
import type { SessionMetrics, SessionSummary } from '../metrics/schema.ts';
import { isComparable, scoresAlike } from '../metrics/scorer.ts';
import { withKeptResults, withTestResults } from '../metrics/test-results.ts';
import { withoutText } from '../metrics/transcript-text.ts';
import type { Discovery } from '../sources/discover.ts';
import type { Transcript } from '../sources/format.ts';
import { readMetricsFile } from '../store/metrics-folder.ts';
import { boundaryOf } from './boundary.ts';
import { type PatternDigest, ScoredSessions } from './failure-digest.ts';
import { findInputs } from './inputs.ts';
import { jobResultsOf } from './job-results.ts';
import { sessionAt } from './lookup.ts';
import { OutFolder, writeCopyBeside } from './metrics-copies.ts';
import { emptyLogFolders, pathsWithoutSessions } from './named-paths.ts';
import { lastSession, placeOfTranscript } from './newest.ts';
import type { LocalProject } from './projects.ts';
import { isNew, record, type Scored, scoredWithResults } from './record.ts';
import { scoreEach, warnIfDeaf } from './score-many.ts';
import { unansweredRuns } from './unanswered.ts';
import { type CommonOptions, type Workspace, withWorkspace } from './workspace.ts';

export interface ScoreOptions extends CommonOptions {
  /** Only the newest session: this project's, or the newest under the paths if there are any. */
  last?: boolean;
  /** Only this project's sessions, by name or folder. */
  project?: string;
  /** False leaves the record alone. */
  store?: boolean;
  /** A folder that also gets the metrics files. */
  out?: string;
  /** False strips transcript text from the result. The files in `out` and beside a transcript have it only if this is true. */
  text?: boolean;
  /** In a repository, a gate and an `out` folder inside it keep to that repository's sessions, unless this is set. */
  allProjects?: boolean;
  /** @internal Without text, the paths of files still show. */
  keepsPaths?: boolean;
  /** @internal Called where `last` leaves other transcripts unstored. */
  onUnstored?(): void;
  failUnder?: number;
  /** The JUnit XML or CTRF files of the job's own test step, or folders of them. */
  results?: string[];
}

export interface ScoreResult<Session = SessionMetrics> {
  sessions: Session[];
  errors: FileProblem[];
  /** Whether every path that was named could be used. */
  complete: boolean;
  target: number;
  /** For a single session. */
  standing: Standing | null;
  /** The folders that metrics files went to. */
  written_to: string[];
  /** How many sessions went to `out`, with the stored ones whose transcripts are gone. */
  shared_sessions: number;
  /** The recurring failure patterns that these sessions are part of. */
  failure_patterns: PatternDigest[];
  gate: Gate | null;
}

function standingInHistory(session: SessionSummary, { store, engine, view, labels }: Workspace): Standing | null {
  if (session.session_average_fitness === null) return null;
  const others = store
    .outlines()
    .filter(
      ({ key, traits: { isSubAgent, scorer } }) =>
        key !== session.session_key &&
        !isSubAgent &&
        isComparable(scorer, engine.scorer) &&
        scorer.version === engine.scorer.version,
    );
  // Most sessions were stored under today's weights and baselines, and need not be loaded to score them anew.
  const byNeed = groupBy(others, ({ traits }) => labels().isEmpty && scoresAlike(traits.scorer, engine.scorer));
  return standingOf(session.session_average_fitness, [
    ...(byNeed.get(true) ?? []).map(({ fitness }) => fitness),
    ...store.index.sessions(byNeed.get(false) ?? [], []).map(({ summary }) => view(summary).session_average_fitness),
  ]);
}

/** A gate speaks for its repository, and so does a folder of metrics inside one. */
function keepsToProject({ failUnder, last }: ScoreOptions, out: OutFolder | null, { projects }: Workspace): boolean {
  const here = projects.here();
  return (
    !last && (failUnder !== undefined || (out !== null && here !== null && isInside(realPathOf(out.path), here.folder)))
  );
}

/** The stored sessions whose transcripts are gone belong in the folder too. */
function addStored(
  out: OutFolder,
  isWanted: (session: SessionSummary) => boolean,
  { store, view }: Workspace,
  errors: FileProblem[],
): void {
  const rest = store.outlines(errors).filter(({ key }) => !out.written.has(key));
  for (const { path, summary } of store.index.sessions(rest, errors))
    if (isWanted(summary)) out.add(view(readMetricsFile(path)));
}

/** Whether the record holds the same run, with the work of sub-agents whose logs have since expired. */
function hasExpiredLogs(read: SessionMetrics, stored: SessionMetrics): boolean {
  const lastResponse = (session: SessionMetrics): string | undefined =>
    session.task_metrics.at(-1)?.responses.at(-1)?.id;
  return (
    stored.totals.missing_sub_agent_logs < read.totals.missing_sub_agent_logs &&
    lastResponse(stored) === lastResponse(read)
  );
}

/** Outside every project, a named transcript is scored as its own project has it. */
function hasSettingsHere({ projects, engine, engines }: Workspace): boolean {
  return projects.here() !== null || engine !== engines.base();
}

function nothingFits(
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

async function onlyLast(
  inputs: Discovery,
  anyProject: boolean,
  { failUnder, onUnstored }: ScoreOptions,
  workspace: Workspace,
  problems: FileProblem[],
): Promise<Scored[]> {
  let newest: Scored | undefined;
  try {
    newest = await lastSession(inputs, { anyProject, isGate: failUnder !== undefined }, workspace, problems);
    return [newest];
  } finally {
    const isUnstored = (each: Transcript): boolean => each !== newest?.transcript && isNew(each, workspace);
    if (workspace.records && !anyProject && inputs.transcripts.some(isUnstored)) onUnstored?.();
  }
}

async function scoreIn(
  workspace: Workspace,
  paths: string[],
  options: ScoreOptions,
  onSession: (metrics: SessionMetrics) => void,
): Promise<ScoreResult<SessionSummary>> {
  const { last, project, failUnder, text = true, keepsPaths } = options;
  const { store, records, view } = workspace;
  const isNamed = paths.length > 0;
  const out =
    options.out === undefined ? null : new OutFolder(options.out, keepsPaths ? undefined : options.text, workspace);
  const results = await jobResultsOf(options.results, workspace.cwd);
  const inputs = await findInputs(paths, workspace);
  const problems = [...inputs.problems];
  const onlyHere = keepsToProject(options, out, workspace);
  const places =
    onlyHere && !isNamed && !workspace.projects.here()?.isRepository ? inputs.transcripts.map(placeOfTranscript) : [];
  const boundary = boundaryOf(paths, { ...options, onlyHere }, places, workspace);
  const fitsProject = (session: SessionSummary): boolean => sessionFits(view(session), { project });
  const shown = <Session extends SessionSummary>(session: Session): Session =>
    text ? session : withoutText(session, keepsPaths);
  const scored: SessionSummary[] = [];
  const others: SessionSummary[] = [];
  const withoutMetrics: Transcript[] = [];
  const forCorpus = new ScoredSessions(workspace);
  let hasStored = false;

  // Among many sessions, the results judge this run of the gate and are not known to be any one session's.
  const storesResults = last || inputs.transcripts.length === 1;
  const batch = last
    ? await onlyLast(inputs, isNamed, options, workspace, problems)
    : scoreEach(inputs.transcripts, workspace, problems, isNamed && hasSettingsHere(workspace) ? 'here' : 'own');
  for await (const each of batch) {
    const isWanted = !each.metrics || (fitsProject(each.metrics) && boundary.allows(each.metrics));
    const judged = isWanted ? scoredWithResults(each, results) : each;
    const isRecorded = records && (!each.metrics || fitsProject(each.metrics));
    const saved = isRecorded ? await record(storesResults ? judged : each, workspace, problems) : null;
    if (saved) {
      hasStored = true;
      writeCopyBeside(each.transcript.path, saved, options.text === true, workspace);
    }
    if (!judged.metrics) {
      withoutMetrics.push(each.transcript);
      continue;
    }
    const isForgotten = store.isForgotten(judged.metrics);
    if (isForgotten && !isNamed && !last && failUnder === undefined) continue;
    if (!isWanted) {
      others.push(summaryOf(view(judged.metrics)));
      continue;
    }
    if (isForgotten)
      workspace.warn(`${judged.metrics.source}: forgotten, so not stored ("obs forget --undo" takes that back)`);
    const isAsStored = saved !== null && workspace.engines.of(saved) === (judged.engine ?? workspace.engines.of(saved));
    const metrics = view(
      saved && hasExpiredLogs(judged.metrics, saved) ? withTestResults(saved, results) : judged.metrics,
    );
    // A copy has all that the record has, such as the test results of an earlier run.
    out?.add(isAsStored && !results ? view(saved) : saved ? withKeptResults(metrics, [saved]) : metrics);
    onSession(shown(metrics));
    scored.push(summaryOf(metrics));
    forCorpus.add(saved ? view(saved) : metrics);
  }
  if (out && !isNamed && !last)
    addStored(out, (session) => fitsProject(session) && boundary.allows(session), workspace, problems);
  out?.cleanUp();

  const search = { onlyScripted: !isNamed, filters: { project }, allows: boundary.allows };
  const unanswered =
    failUnder === undefined ? [] : unansweredRuns(withoutMetrics, last ? [] : inputs.emptyLogs, search, workspace);
  const hasResult = scored.length + unanswered.length + (out?.written.size ?? 0) > 0;
  if (!hasResult && others.length > 0) throw nothingFits(options, boundary.project, others, text);
  if (!last && project === undefined) inputs.noteScanned(problems);
  const sinceLast = last && scored[0] && { onlyHere: true, writtenFrom: Date.parse(scored[0].started_at) };
  const errors = boundaryOf(paths, { ...options, onlyHere, ...sinceLast }, scored, workspace).relevant(problems);
  if (!last) errors.push(...pathsWithoutSessions(inputs, [...scored, ...others], errors));
  const withTasks = scored.filter((session) => session.task_metrics.length > 0);
  if (!isNamed && withTasks.length === 0 && !out?.written.size) errors.push(...emptyLogFolders(workspace));
  warnIfDeaf(scored, workspace);

  const sessions = scored.map(shown);
  return {
    sessions,
    errors,
    complete: !errors.some(({ path }) => inputs.named.has(path)),
    target: workspace.settings.target,
    standing: withTasks.length === 1 && withTasks[0] ? standingInHistory(withTasks[0], workspace) : null,
    written_to: [...(hasStored ? [store.metrics.path] : []), ...(out?.written.size ? [out.path] : [])],
    shared_sessions: out?.written.size ?? 0,
    failure_patterns: forCorpus.patterns(text),
    gate:
      failUnder === undefined
        ? null
        : judgeSessions(withoutStreamCopies(sessions), failUnder, { unanswered, unjudged: errors.map(unreadable) }),
  };
}

/** As `scorePaths`, but hands each session's metrics on as they come, and keeps only summaries. */
export async function scoreInTurn(
  paths: string[],
  options: ScoreOptions,
  onSession: (metrics: SessionMetrics) => void,
): Promise<ScoreResult<SessionSummary>> {
  checkThreshold(options.failUnder);
  return withWorkspace({ ...options, paths }, options.store === false ? 'read' : 'record', (workspace) =>
    scoreIn(workspace, paths, options, onSession),
  );
}

/** Scores the transcripts under the paths (with none, in the default log folders) and stores their metrics. */
export async function scorePaths(paths: string[], options: ScoreOptions = {}): Promise<ScoreResult> {
  const sessions: SessionMetrics[] = [];
  return { ...(await scoreInTurn(paths, options, (metrics) => sessions.push(metrics))), sessions };
}

/** Scores the one session at a path, and stores nothing. */
export function scoreSession(path: string, options: CommonOptions = {}): Promise<SessionMetrics> {
  return withWorkspace(options, 'read', async (workspace) => workspace.view(await sessionAt(path, workspace)));
}
