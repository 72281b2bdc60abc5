import { withoutStreamCopies, withoutSubAgentCopies, withoutSuperseded } from '../analysis/versions.ts';
import { sessionMatchesFilters } from '../analysis/window.ts';
import type { FileProblem } from '../base/errors.ts';
import { plural } from '../base/excerpt.ts';
import { groupBy } from '../base/group.ts';
import { getOrCompute } from '../base/once.ts';
import type { SessionMetrics, SessionSummary } from '../metrics/schema.ts';
import { isComparable, isUpToDate } from '../metrics/scorer.ts';
import { withTestResults } from '../metrics/test-results.ts';
import { withoutText } from '../metrics/transcript-text.ts';
import { unreadableStoreNotes } from '../sources/input/store-problems.ts';
import { createStoredSessionHandle, type SessionHandle } from '../store/session-handle.ts';
import type { ScoringEngine } from '../workspace/engine.ts';
import { createSessionAccess, type SessionAccess } from '../workspace/session-access.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { CollectOptions, SessionSearchResult } from './collect-options.ts';
import { rebillResumedStreams } from './running-totals.ts';

/** The sessions that a report covers, with the current weights, baselines and labels applied. */
export interface SessionCollection {
  sessions: SessionSummary[];
  /** Sessions scored with another profile or embedder. They are excluded from all figures. */
  incomparable: SessionSummary[];
  /** Loads a session with its steps. Few reports need the steps, so the index does not store them. */
  loadMetrics(session: SessionSummary): SessionMetrics;
  /** Like `loadMetrics`, but keeps the text even with --no-text. */
  loadWithText(session: SessionSummary): SessionMetrics;
  /** The session as originally found, with its text and original scores. */
  originOf(session: SessionSummary): SessionHandle;
  /** The engine that would score the session now. */
  engineOf(session: SessionSummary): ScoringEngine;
  sessionAccess: SessionAccess;
  /** The sessions found under each given path. */
  named: Map<string, SessionSummary[]>;
  errors: FileProblem[];
  /** False if a given path could not be used. */
  complete: boolean;
  notes: string[];
  unanswered: SessionSearchResult['unanswered'];
}

/** Finds sessions under the paths or in the store. Imports the slow transcript readers only when needed. */
async function searchSessions(
  paths: string[],
  options: CollectOptions,
  workspace: Workspace,
): Promise<SessionSearchResult> {
  const { only, scan } = options;
  if (paths.length > 0 || !only || scan)
    return (await import('./find-sessions.ts')).findSessions(paths, options, workspace);
  const { store } = workspace;
  const errors: FileProblem[] = [];
  const sources = store.index.sessions(only(store.outlines(errors)), errors).map(createStoredSessionHandle);
  return { sources, named: new Map(), errors, complete: true, unanswered: () => [] };
}

/** With paths, reads only the transcripts and metrics files under them and stores nothing. Otherwise uses the store. */
export async function collectSessions(
  paths: string[],
  options: CollectOptions,
  workspace: Workspace,
): Promise<SessionCollection> {
  const { text = true, keepsPaths, jobResults, isGate, localSettingsFrom } = options;
  const { engine, engines, store } = workspace;
  const search = await searchSessions(paths, options, workspace);
  const sessionAccess = createSessionAccess(
    paths,
    options,
    search.sources.map(({ summary }) => summary),
    workspace,
  );
  const errors = sessionAccess.filterProblems(search.errors);
  const allowed = search.sources.filter(({ summary }) => sessionAccess.allows(summary));
  // A gate also judges forgotten sessions. It prints no text, so it cannot reveal forgotten text.
  const wanted = isGate ? allowed : allowed.filter(({ summary }) => !store.isForgotten(summary));
  const isJudged = ({ summary }: SessionHandle): boolean =>
    Date.parse(summary.ended_at) >= (localSettingsFrom ?? Number.POSITIVE_INFINITY) &&
    sessionMatchesFilters(workspace.view(summary), options);
  const sources =
    localSettingsFrom === undefined
      ? wanted
      : await (await import('./find-sessions.ts')).rescoreWithLocalSettings(wanted, isJudged, paths, workspace, errors);

  const bySummary = new Map(sources.map((each) => [each.summary, each]));
  const found = [...bySummary.keys()];
  const engineFor = (each: SessionHandle): ScoringEngine =>
    paths.length > 0 || isJudged(each) ? engine : engines.forSession(each.summary);
  const outdatedRank = (session: SessionSummary): number =>
    Number(!isUpToDate(session.scorer, engineFor(bySummary.get(session) as SessionHandle).scorer));
  const comparable = withoutSuperseded(
    found
      .filter((session) => isComparable(session.scorer, engine.scorer))
      .sort((a, b) => outdatedRank(a) - outdatedRank(b)),
  );
  const covered = new Set(comparable.map((session) => session.session_key));
  const incomparable = found.filter(
    (session) => !covered.has(session.session_key) && !isComparable(session.scorer, engine.scorer),
  );
  const leftOut = groupBy(
    incomparable,
    ({ scorer }) => `the ${scorer.profile} profile and embedder ${scorer.embedder}`,
  );
  const forgotten = allowed.length - wanted.length;

  const forDisplay = <Session extends SessionSummary>(session: Session): Session => {
    const judged = withTestResults(workspace.view(session), jobResults);
    return text ? judged : withoutText(judged, keepsPaths);
  };
  // Keep the project path so that --project can match it. It never appears in a result.
  const forSelection = (session: SessionSummary): SessionSummary =>
    text ? forDisplay(session) : { ...forDisplay(session), project_path: session.project_path };
  const rebilled = rebillResumedStreams(comparable);
  const origins = new Map(
    withoutSubAgentCopies(withoutStreamCopies(comparable)).map((each) => [
      forSelection(rebilled.get(each) ?? each),
      bySummary.get(each),
    ]),
  );
  const originOf = (session: SessionSummary): SessionHandle => origins.get(session) as SessionHandle;
  const engineCache = new Map<SessionSummary, ScoringEngine>();
  return {
    sessions: [...origins.keys()],
    incomparable: incomparable.map(forSelection),
    loadMetrics: (session) => forDisplay(originOf(session).load()),
    loadWithText: (session) => workspace.view(originOf(session).load()),
    originOf,
    engineOf: (session) => getOrCompute(engineCache, session, () => engineFor(originOf(session))),
    sessionAccess,
    named: search.named,
    errors,
    complete: search.complete,
    unanswered: search.unanswered,
    notes: [
      ...unreadableStoreNotes(errors),
      ...[...leftOut].map(
        ([how, group]) => `Left out ${plural(group.length, 'session')} scored with ${how}, which cannot be compared.`,
      ),
      ...(forgotten > 0 ? [`Left out ${plural(forgotten, 'forgotten session')}.`] : []),
    ],
  };
}
