import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { checkThreshold, type Gate, judgeSessions } from '../analysis/gate.ts';
import { type Standing, standingOf } from '../analysis/standing.ts';
import { withoutStreamCopies } from '../analysis/versions.ts';
import { sessionFits } from '../analysis/window.ts';
import { causeOf, type FileProblem, UserError } from '../base/errors.ts';
import { groupBy } from '../base/group.ts';
import { summaryOf } from '../metrics/packing.ts';
import type { SessionMetrics, SessionSummary } from '../metrics/schema.ts';
import { isComparable, scoresAlike } from '../metrics/scorer.ts';
import { withoutText } from '../metrics/transcript-text.ts';
import { isWithin, normaliseFolder } from '../session/project.ts';
import type { Discovery } from '../sources/discover.ts';
import type { Transcript } from '../sources/format.ts';
import { defaultLogFolders } from '../sources/registry.ts';
import { metricsPathBeside } from '../sources/session-folder.ts';
import { MetricsFolder, writeMetricsFile } from '../store/metrics-folder.ts';
import { type PatternDigest, ScoredSessions } from './failure-digest.ts';
import { findInputs } from './inputs.ts';
import { jobResultsOf } from './job-results.ts';
import { sessionAt } from './lookup.ts';
import { newestSession } from './newest.ts';
import { record, type Scored, scoredWithResults } from './record.ts';
import { NO_ANSWER, scoreEach, warnIfDeaf } from './score-many.ts';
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
  /** False strips transcript text from the result and from the files in `out`. */
  text?: boolean;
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
  /** The recurring failure patterns that these sessions are part of. */
  failure_patterns: PatternDigest[];
  gate: Gate | null;
}

/** Returns whether the record holds the session. */
function recordWithCopy(scored: Scored, workspace: Workspace): boolean {
  const { metrics, transcript } = scored;
  const isKept = record(scored, workspace);
  if (metrics && !isKept)
    workspace.warn(`${metrics.source}: forgotten, so not stored ("obs forget --undo" takes that back)`);
  const beside = metricsPathBeside(transcript.path);
  if (!metrics || !isKept || beside === null) return isKept;
  try {
    // An agent's own log folder is never written to.
    if (!defaultLogFolders(workspace.env).some(({ path }) => isWithin(normaliseFolder(beside), path)))
      writeMetricsFile(beside, workspace.store.withoutForgotten(metrics));
  } catch (error) {
    // The record has the session, so a session directory that cannot be written to costs only its copy.
    workspace.warn(causeOf(error));
  }
  return isKept;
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

/** Names each given path that yielded nothing and has no error to say why. */
function barrenPaths(inputs: Discovery, sessions: SessionSummary[], errors: FileProblem[]): FileProblem[] {
  const holds = (folder: string, path: string): boolean => isWithin(normaliseFolder(path), folder);
  // A session's side folder has the name of its transcript, less the ending.
  const isUnder = (path: string, named: string): boolean =>
    holds(named, path) || holds(path.replace(/\.jsonl$/, ''), named);
  const accountedFor = [
    ...sessions.filter((each) => each.task_metrics.length > 0).map(({ source }) => source),
    ...errors.map(({ path }) => path),
  ];
  const companions = inputs.transcripts.flatMap((transcript) => transcript.companions);
  const exact = new Set([...accountedFor, ...companions]);
  return [...inputs.named]
    .filter((named) => !exact.has(named) && !accountedFor.some((path) => isUnder(path, named)))
    .map((path) => {
      if (inputs.metricsFiles.includes(path))
        return { path, message: 'a metrics file, not a transcript; "obs health-report" and "obs receipt" read it' };
      return {
        path,
        message: inputs.transcripts.some((each) => isUnder(each.source ?? each.path, path))
          ? NO_ANSWER
          : 'no transcript in this folder',
      };
    });
}

function emptyFolders(workspace: Workspace): FileProblem[] {
  const folders = defaultLogFolders(workspace.env).map(({ path }) => path);
  const present = folders.filter(existsSync);
  const message = 'no session to score in the default log folder; give the path of a transcript, or see "obs doctor"';
  return (present.length > 0 ? present : folders.slice(0, 1)).map((path) => ({ path, message }));
}

async function scoreIn(
  workspace: Workspace,
  paths: string[],
  options: ScoreOptions,
  onSession: (metrics: SessionMetrics) => void,
): Promise<ScoreResult<SessionSummary>> {
  const results = await jobResultsOf(options.results, workspace.cwd);
  const inputs = await findInputs(paths, workspace);
  const errors = [...inputs.problems];
  const out = options.out === undefined ? null : new MetricsFolder(resolve(workspace.cwd, options.out));
  const shown = <Session extends SessionSummary>(session: Session): Session =>
    options.text === false ? withoutText(session) : session;
  const writtenTo = new Set<string>();
  const scored: SessionSummary[] = [];
  const forCorpus = new ScoredSessions(workspace);
  const ofOtherProjects: SessionSummary[] = [];
  const withoutMetrics: Transcript[] = [];
  // Among many sessions, the results judge this run of the gate and are not known to be any one session's.
  const storesResults = options.last || inputs.transcripts.length === 1;
  const batch = options.last
    ? [await newestSession(inputs.transcripts, paths.length > 0, workspace, errors)]
    : scoreEach(inputs.transcripts, workspace, errors);
  for await (const each of batch) {
    if (each.metrics && !sessionFits(each.metrics, { project: options.project })) {
      ofOtherProjects.push(summaryOf(each.metrics));
      continue;
    }
    const judged = scoredWithResults(each, results);
    if (workspace.records && recordWithCopy(storesResults ? judged : each, workspace))
      writtenTo.add(workspace.store.metrics.path);
    if (!judged.metrics) {
      withoutMetrics.push(each.transcript);
      continue;
    }
    const metrics = workspace.view(judged.metrics);
    const forOthers = shown(metrics);
    if (out?.save(forOthers)) writtenTo.add(out.path);
    onSession(forOthers);
    scored.push(summaryOf(metrics));
    forCorpus.add(metrics);
  }
  if (scored.length === 0 && ofOtherProjects.length > 0) {
    const names = [...new Set(ofOtherProjects.map(({ project }) => project ?? '(none)'))].sort().join(', ');
    throw new UserError(`no session of the project "${options.project}"; the projects are: ${names}`);
  }
  if (!options.last && ofOtherProjects.length === 0) inputs.noteScanned(errors);
  if (!options.last) errors.push(...barrenPaths(inputs, [...scored, ...ofOtherProjects], errors));
  const withTasks = scored.filter((session) => session.task_metrics.length > 0);
  if (paths.length === 0 && withTasks.length === 0) errors.push(...emptyFolders(workspace));
  warnIfDeaf(scored, workspace);

  const sessions = scored.map(shown);
  const gateAt = (threshold: number): Gate => {
    const emptyLogs = options.last ? [] : inputs.emptyLogs;
    const search = { onlyScripted: paths.length === 0, filters: { project: options.project } };
    const unanswered = unansweredRuns(withoutMetrics, emptyLogs, search, workspace);
    return judgeSessions(withoutStreamCopies(sessions), threshold, unanswered);
  };
  return {
    sessions,
    errors,
    complete: !errors.some(({ path }) => inputs.named.has(path)),
    target: workspace.settings.target,
    standing: withTasks.length === 1 && withTasks[0] ? standingInHistory(withTasks[0], workspace) : null,
    written_to: [...writtenTo],
    failure_patterns: forCorpus.patterns(options.text !== false),
    gate: options.failUnder === undefined ? null : gateAt(options.failUnder),
  };
}

/** As `scorePaths`, but hands each session's metrics on as they come, and keeps only summaries. */
export async function scoreInTurn(
  paths: string[],
  options: ScoreOptions,
  onSession: (metrics: SessionMetrics) => void,
): Promise<ScoreResult<SessionSummary>> {
  checkThreshold(options.failUnder);
  return withWorkspace(options, options.store === false ? 'read' : 'record', (workspace) =>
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
