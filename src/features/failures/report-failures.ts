import type { GroupTrend } from '../../analysis/drift.ts';
import { errorMessageOf, UserError } from '../../base/errors.ts';
import { once } from '../../base/once.ts';
import type { FailureEntry, Rating } from '../../lessons/records.ts';
import type { SessionMetrics } from '../../metrics/schema.ts';
import type { ReportOptions, ReportSelection } from '../../query/report.ts';
import { type FailureCorpus, withFailureTables } from '../../store/failure-corpus.ts';
import type { LocalProject } from '../../workspace/projects.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { captureSession, computeCaptureFingerprint, type SessionCapture } from './compute/capture.ts';
import { buildDriftAlertEntries } from './compute/drift-entries.ts';
import { taskIdOrEntryId } from './compute/fix-watch.ts';
import type { Pattern, PatternWithEntries } from './compute/patterns.ts';
import { patternTitle } from './compute/text-fields.ts';
import { buildCorpusUpdate, mergeAndSaveEntries, saveCaptures, withUpdatedCorpus } from './corpus.ts';

/** The short form of a pattern that other reports show. */
export interface PatternSummary
  extends Pick<Pattern, 'id' | 'title' | 'kind' | 'state' | 'count' | 'sessions' | 'last_seen'> {
  /** Occurrences within the report's sessions or window. */
  count_here: number;
  /** The counts before and since the pattern's fix, as text. */
  evidence: string | null;
}

/** Something that the user told the agent in several of a report's sessions. */
export interface RepeatedCorrection extends Pick<Pattern, 'id' | 'title' | 'state'> {
  /** The number of the report's tasks in which it was said. */
  count: number;
  /** The latest wording. Empty without text. */
  quote: string;
  /** True if the command ran in a repository, and the correction was made elsewhere. */
  is_of_other_repository: boolean;
}

const CAPTURE_BATCH_SIZE = 100;

/** The corpus is optional for these commands, so an error in it becomes a warning. */
export function tryCorpusOrWarn<Result>(workspace: Workspace, fallback: Result, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    workspace.warn(`the stored corrections and failures were left out: ${errorMessageOf(error)}`);
    return fallback;
  }
}

function writeCorpusOrWarn(workspace: Workspace, write: (tables: FailureCorpus) => void): void {
  tryCorpusOrWarn(workspace, undefined, () => withFailureTables(workspace.store.folder, 'write', write));
}

export function summariseActivePatterns(
  patterns: PatternWithEntries[],
  isInReport: (entry: FailureEntry) => boolean,
  hasText: boolean,
  withWatched: boolean,
): PatternSummary[] {
  return patterns.flatMap((each) => {
    const { id, kind, state, count, sessions, last_seen, watch } = each.pattern;
    const title = patternTitle(each, { text: hasText });
    const count_here = new Set(each.entries.filter(isInReport).map(taskIdOrEntryId)).size;
    const isActive = count_here > 0 && ['reopened', 'recurring', 'confirmed'].includes(state);
    return each.isListed && (isActive || (withWatched && state === 'watching'))
      ? { id, title, kind, state, count, sessions, last_seen, count_here, evidence: watch?.evidence ?? null }
      : [];
  });
}

/** The most frequent come first. */
export function findRepeatedCorrections(
  patterns: PatternWithEntries[],
  isInReport: (entry: FailureEntry) => boolean,
  hasText: boolean,
  here: LocalProject | null,
): RepeatedCorrection[] {
  const isCorrection = (entry: FailureEntry): boolean =>
    (entry.source === 'pushback' || entry.source === 'instruction') && isInReport(entry);
  const isFromHere = (entry: FailureEntry): boolean =>
    !here?.isRepository || here.owns({ ...entry, source: entry.file });
  return patterns
    .flatMap((each): RepeatedCorrection[] => {
      const { id, state } = each.pattern;
      const said = each.withEntries(each.entries.filter(isCorrection));
      if (said.pattern.sessions < 2 || state === 'dismissed' || state === 'resolved') return [];
      const title = patternTitle(each, { text: hasText });
      const quote = hasText ? (said.occurrences().at(-1)?.quote ?? '') : '';
      const is_of_other_repository = new Set(said.entries.filter(isFromHere).map(taskIdOrEntryId)).size < 2;
      return [{ id, title, state, count: said.pattern.count, quote, is_of_other_repository }];
    })
    .sort((a, b) => b.count - a.count);
}

/** Extracts failure entries as `obs score` finishes each session, because all the sessions may not fit in memory. */
export class FailureCollector {
  private readonly workspace: Workspace;
  private readonly keys: Set<string> = new Set();
  private readonly captures: SessionCapture[] = [];
  private readonly fingerprints: () => Map<string, string> | null;

  constructor(workspace: Workspace) {
    this.workspace = workspace;
    this.fingerprints = once(() =>
      tryCorpusOrWarn(workspace, null, () => {
        workspace.store.upgradeEntryIds();
        return withFailureTables(workspace.store.folder, 'read', (tables) => tables.sessionFingerprints());
      }),
    );
  }

  add(metrics: SessionMetrics): void {
    const fingerprints = this.fingerprints();
    if (fingerprints === null) return;
    this.keys.add(metrics.session_key);
    if (fingerprints.get(metrics.session_key) !== computeCaptureFingerprint([metrics]))
      this.captures.push(captureSession([metrics], this.workspace.engines.forSession(metrics).settings.assertions));
    if (!this.workspace.storesMetrics || this.captures.length < CAPTURE_BATCH_SIZE) return;
    const batch = this.captures.splice(0);
    writeCorpusOrWarn(this.workspace, (tables) => saveCaptures(tables, batch));
  }

  /** Adds the sessions to the corpus, and returns the recurring patterns that occur in them. */
  saveAndSummarisePatterns(hasText: boolean): PatternSummary[] {
    const { workspace, keys, captures } = this;
    const update = { access: workspace.storesMetrics ? 'write' : 'scratch', captures } as const;
    const isInReport = ({ session_key }: FailureEntry): boolean => keys.has(session_key ?? '');
    if (keys.size === 0) return [];
    return tryCorpusOrWarn(workspace, [], () =>
      withUpdatedCorpus(workspace, update, ({ patterns }) =>
        summariseActivePatterns(patterns, isInReport, hasText, false),
      ),
    );
  }
}

function addNewDriftAlertEntries(tables: FailureCorpus, trends: GroupTrend[], selection: ReportSelection): void {
  const alerts = buildDriftAlertEntries(trends, selection);
  const earlier = tables.entries.ofSource('drift');
  const fresh = alerts.filter(
    ({ entry, from }) => !earlier.some(({ topic, at }) => topic?.key === entry.topic?.key && at >= from),
  );
  mergeAndSaveEntries(
    tables,
    fresh.map(({ entry }) => entry),
  );
}

export function saveDriftAlertEntries(trends: GroupTrend[], selection: ReportSelection, workspace: Workspace): void {
  if (workspace.storesMetrics && trends.some(({ status }) => status === 'degrading'))
    writeCorpusOrWarn(workspace, (tables) => addNewDriftAlertEntries(tables, trends, selection));
}

export function saveAssertionEntries(entries: FailureEntry[], workspace: Workspace): void {
  if (workspace.storesMetrics && entries.length > 0)
    writeCorpusOrWarn(workspace, (tables) => mergeAndSaveEntries(tables, entries));
}

export interface HealthCorpusData {
  /** Only listed patterns. */
  patterns: PatternWithEntries[];
  ratings: Rating[];
  fixes: RecordedFix[];
}

export function updateAndLoadHealthCorpus(
  trends: GroupTrend[],
  selection: ReportSelection,
  options: ReportOptions,
  workspace: Workspace,
): HealthCorpusData {
  return tryCorpusOrWarn(workspace, { patterns: [], ratings: [], fixes: [] }, () => {
    const update = {
      ...buildCorpusUpdate(selection, options, workspace),
      add: (tables: FailureCorpus) => addNewDriftAlertEntries(tables, trends, selection),
    };
    return withUpdatedCorpus(workspace, update, ({ patterns, tables, history, covers }) => ({
      patterns: patterns.filter(({ isListed }) => isListed),
      ratings: workspace.projects.withCurrentNames(tables.ratings.all()).filter(covers),
      fixes: patterns.flatMap((each) =>
        history.activeFixes(each.pattern.id).map(({ since, projects }) => {
          const title = patternTitle(each, { text: options.text !== false && each.entries.length > 0 });
          return { time: Date.parse(since), title: title || each.pattern.id, projects };
        }),
      ),
    }));
  });
}

export interface RecordedFix {
  time: number;
  title: string;
  /** Null means all projects. */
  projects: string[] | null;
}
