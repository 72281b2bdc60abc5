import { resolve } from 'node:path';
import { checkThreshold, type Gate, judgeSessions } from '../analysis/gate.ts';
import { type Standing, standingOf } from '../analysis/standing.ts';
import { sessionFits } from '../analysis/window.ts';
import { causeOf, type FileProblem, UserError } from '../base/errors.ts';
import type { SessionMetrics } from '../metrics/schema.ts';
import { isComparable } from '../metrics/scorer.ts';
import { withoutText } from '../metrics/transcript-text.ts';
import { isWithin, normaliseFolder } from '../session/project.ts';
import type { Discovery } from '../sources/discover.ts';
import { defaultLogFolders } from '../sources/registry.ts';
import { metricsPathBeside } from '../sources/session-folder.ts';
import { MetricsFolder, writeMetricsFile } from '../store/metrics-folder.ts';
import { findInputs } from './inputs.ts';
import { sessionAt } from './lookup.ts';
import { newestSession } from './newest.ts';
import { NO_ANSWER, record, type Scored, scoreEach, warnIfDeaf } from './score-many.ts';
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
}

export interface ScoreResult {
  sessions: SessionMetrics[];
  errors: FileProblem[];
  /** Whether every path that was named could be used. */
  complete: boolean;
  target: number;
  /** For a single session. */
  standing: Standing | null;
  /** The folders that metrics files went to. */
  written_to: string[];
  gate: Gate | null;
}

function recordWithCopy(scored: Scored, workspace: Workspace): string | null {
  const { metrics, transcript } = scored;
  const file = record(scored, workspace);
  if (metrics && file === null)
    workspace.warn(`${transcript.path}: forgotten, so not stored ("obs forget --undo" takes that back)`);
  const beside = metricsPathBeside(transcript.path);
  try {
    if (metrics && file !== null && beside !== null) writeMetricsFile(beside, metrics, false);
  } catch (error) {
    // The record has the session, so a session directory that cannot be written to costs only its copy.
    workspace.warn(causeOf(error));
  }
  return file;
}

function standingInHistory(session: SessionMetrics, { store, engine, view }: Workspace): Standing | null {
  if (session.session_average_fitness === null) return null;
  const others = store
    .sessions()
    .sessions.map(({ summary }) => summary)
    .filter(
      (other) =>
        other.session_key !== session.session_key &&
        other.parent_session_id === null &&
        isComparable(other.scorer, engine.scorer),
    );
  return standingOf(session.session_average_fitness, others.map(view));
}

/** Names each given path that yielded nothing and has no error to say why. */
function barrenPaths(inputs: Discovery, sessions: SessionMetrics[], errors: FileProblem[]): FileProblem[] {
  const holds = (folder: string, path: string): boolean => isWithin(normaliseFolder(path), folder);
  // A session's side folder has the name of its transcript, less the ending.
  const isUnder = (path: string, named: string): boolean =>
    holds(named, path) || holds(path.replace(/\.jsonl$/, ''), named);
  const accountedFor = [
    ...sessions.filter((each) => each.task_metrics.length > 0).map(({ source }) => source),
    ...errors.map(({ path }) => path),
  ];
  const companions = inputs.transcripts.flatMap((transcript) => transcript.companions);
  return [...inputs.named]
    .filter(
      (named) =>
        ![...accountedFor, ...companions.filter((path) => path === named)].some((path) => isUnder(path, named)),
    )
    .map((path) => {
      if (inputs.metricsFiles.includes(path))
        return { path, message: 'a metrics file, not a transcript; "obs health-report" and "obs receipt" read it' };
      return {
        path,
        message: inputs.transcripts.some((each) => isUnder(each.path, path))
          ? NO_ANSWER
          : 'no transcript in this folder',
      };
    });
}

async function scoreIn(workspace: Workspace, paths: string[], options: ScoreOptions): Promise<ScoreResult> {
  const inputs = findInputs(paths, workspace);
  const errors = [...inputs.problems];
  const out = options.out === undefined ? null : new MetricsFolder(resolve(workspace.cwd, options.out));
  const shown = (metrics: SessionMetrics): SessionMetrics => (options.text === false ? withoutText(metrics) : metrics);
  const writtenTo = new Set<string>();
  const scored: SessionMetrics[] = [];
  const ofOtherProjects: SessionMetrics[] = [];
  const batch = options.last
    ? [await newestSession(inputs.transcripts, paths.length > 0, workspace, errors)]
    : scoreEach(inputs.transcripts, workspace, errors);
  for await (const each of batch) {
    if (each.metrics && !sessionFits(each.metrics, { project: options.project })) {
      ofOtherProjects.push(each.metrics);
      continue;
    }
    if (workspace.records && recordWithCopy(each, workspace)) writtenTo.add(workspace.store.metrics.path);
    if (!each.metrics) continue;
    const metrics = workspace.view(each.metrics);
    if (out?.save(shown(metrics))) writtenTo.add(out.path);
    scored.push(metrics);
  }
  if (scored.length === 0 && ofOtherProjects.length > 0) {
    const names = [...new Set(ofOtherProjects.map(({ project }) => project ?? '(none)'))].sort().join(', ');
    throw new UserError(`no session of the project "${options.project}"; the projects are: ${names}`);
  }
  if (!options.last) errors.push(...barrenPaths(inputs, [...scored, ...ofOtherProjects], errors));
  const withTasks = scored.filter((session) => session.task_metrics.length > 0);
  if (paths.length === 0 && withTasks.length === 0) {
    const message = 'no session to score in the default log folder; give the path of a transcript';
    errors.push(...defaultLogFolders(workspace.env).map(({ path }) => ({ path, message })));
  }
  warnIfDeaf(scored, workspace);

  const sessions = scored.map(shown);
  return {
    sessions,
    errors,
    complete: !errors.some(({ path }) => inputs.named.has(path)),
    target: workspace.settings.target,
    standing: withTasks.length === 1 && withTasks[0] ? standingInHistory(withTasks[0], workspace) : null,
    written_to: [...writtenTo],
    gate: options.failUnder === undefined ? null : judgeSessions(sessions, options.failUnder),
  };
}

/** Scores the transcripts under the paths (with none, in the default log folders) and stores their metrics. */
export async function scorePaths(paths: string[], options: ScoreOptions = {}): Promise<ScoreResult> {
  checkThreshold(options.failUnder);
  return withWorkspace(options, options.store === false ? 'read' : 'record', (workspace) =>
    scoreIn(workspace, paths, options),
  );
}

/** Scores the one session at a path, and stores nothing. */
export function scoreSession(path: string, options: CommonOptions = {}): Promise<SessionMetrics> {
  return withWorkspace(options, 'read', async (workspace) => workspace.view(await sessionAt(path, workspace)));
}
