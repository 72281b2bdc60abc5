import { withoutOutgrown, withoutStreamCopies } from '../analysis/versions.ts';
import type { FileProblem } from '../base/errors.ts';
import { plural } from '../base/excerpt.ts';
import { groupBy } from '../base/group.ts';
import type { SessionMetrics, SessionSummary } from '../metrics/schema.ts';
import { isComparable, isUpToDate } from '../metrics/scorer.ts';
import { withTestResults } from '../metrics/test-results.ts';
import { withoutText } from '../metrics/transcript-text.ts';
import { type CollectOptions, type Findings, type Found, inFile } from './found.ts';
import type { Workspace } from './workspace.ts';

/** The sessions that a report covers, under the current weights, baselines and labels. */
export interface Collection {
  sessions: SessionSummary[];
  /** One of `sessions` with its steps, which few reports need and the index does not hold. */
  whole(session: SessionSummary): SessionMetrics;
  /** The same session as it was found, with its text and its own scores. */
  originOf(session: SessionSummary): Found;
  errors: FileProblem[];
  /** Whether every path that was named could be used. */
  complete: boolean;
  notes: string[];
  unanswered: Findings['unanswered'];
}

/** The readers take longer to load than the store does to answer, so they are loaded only if there is reading to do. */
async function findingsOf(paths: string[], options: CollectOptions, workspace: Workspace): Promise<Findings> {
  const { only, scan } = options;
  if (paths.length > 0 || !only || scan)
    return (await import('./find-sessions.ts')).findSessions(paths, options, workspace);
  const { store } = workspace;
  const errors: FileProblem[] = [];
  return {
    sources: store.index.sessions(only(store.outlines(errors)), errors).map(inFile),
    errors,
    complete: true,
    unanswered: () => [],
  };
}

/** With paths, just the transcripts and metrics files under them, and nothing is stored. With none, the store. */
export async function collectSessions(
  paths: string[],
  options: CollectOptions,
  workspace: Workspace,
): Promise<Collection> {
  const { text = true, jobResults } = options;
  const { sources, errors, complete, unanswered } = await findingsOf(paths, options, workspace);
  const bySummary = new Map(sources.map((each) => [each.summary, each]));
  const found = [...bySummary.keys()];
  const { scorer } = workspace.engine;
  const age = (session: SessionSummary): number => Number(!isUpToDate(session.scorer, scorer));
  const comparable = withoutOutgrown(
    found.filter((session) => isComparable(session.scorer, scorer)).sort((a, b) => age(a) - age(b)),
  );
  const covered = new Set(comparable.map((session) => session.session_key));
  const leftOut = groupBy(
    found.filter((session) => !covered.has(session.session_key)),
    ({ scorer: other }) => `the ${other.profile} profile and embedder ${other.embedder}`,
  );
  const shown = <Session extends SessionSummary>(session: Session): Session => {
    const judged = withTestResults(workspace.view(session), jobResults);
    return text ? judged : withoutText(judged);
  };
  // A summary keeps its project's folder, for --project to match; no part of a result shows it.
  const selectable = (session: SessionSummary): SessionSummary =>
    text ? shown(session) : { ...shown(session), project_path: session.project_path };
  const origins = new Map(
    withoutStreamCopies(comparable).map((session) => [selectable(session), bySummary.get(session)]),
  );
  const originOf = (session: SessionSummary): Found => origins.get(session) as Found;
  return {
    sessions: [...origins.keys()],
    whole: (session) => shown(originOf(session).load()),
    originOf,
    errors,
    complete,
    unanswered,
    notes: [...leftOut].map(
      ([how, group]) => `Left out ${plural(group.length, 'session')} scored with ${how}, which cannot be compared.`,
    ),
  };
}
