import { createFeedbackFilter } from '../../analysis/selection.ts';
import { errorMessageOf } from '../../base/errors.ts';
import { groupBy } from '../../base/group.ts';
import { once } from '../../base/once.ts';
import { DecisionHistory } from '../../lessons/decision-history.ts';
import { groupIntoPatterns } from '../../lessons/grouping.ts';
import type { FailureEntry, FailureSource, TaskRef } from '../../lessons/records.ts';
import type { WordRarityLookup } from '../../lessons/terms.ts';
import type { SessionSummary } from '../../metrics/schema.ts';
import type { ReportOptions, ReportSelection } from '../../query/report.ts';
import { notForgottenFilter } from '../../store/erase-entries.ts';
import { type CorpusAccess, type FailureCorpus, withFailureTables } from '../../store/failure-corpus.ts';
import { allowedTimeRange } from '../../workspace/session-access.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import {
  captureSession,
  computeCaptureFingerprint,
  mergeWithStoredEntry,
  type SessionCapture,
} from './compute/capture.ts';
import { moveToCurrentTasks } from './compute/moved-tasks.ts';
import { buildPattern, buildPatterns, type PatternInputs, type PatternWithEntries } from './compute/patterns.ts';
import { assignVentTopics } from './compute/vent-topics.ts';
import { findKnownIds, listAliases } from './known-ids.ts';

/** The open failure corpus, with its entries grouped into patterns. */
export interface GroupedCorpus {
  tables: FailureCorpus;
  /** Oldest first. Call it while the corpus is open. */
  entries(): FailureEntry[];
  history: DecisionHistory;
  /** Most urgent first. It too is read on first use, with all the entries. */
  readonly patterns: PatternWithEntries[];
  /** Reads one pattern at a time, in no order, so that a report need not hold years of entries. */
  eachPattern(): Iterable<PatternWithEntries>;
  covers(record: TaskRef & { at: string }): boolean;
}

/** What to add to the corpus, and which entries the command reports on. */
export interface CorpusUpdate {
  access: CorpusAccess;
  captures?: SessionCapture[];
  /** Runs before the entries are grouped. */
  add?(tables: FailureCorpus): void;
  covers?: GroupedCorpus['covers'];
  /** Entries from this time on are ignored. */
  end?: number;
}

/** These entries come only from the session, so one that a rescan no longer finds was wrong and is withdrawn. */
const SESSION_DERIVED_SOURCES: FailureSource[] = ['pushback', 'instruction', 'antipattern', 'command'];

/** Looks up how rare a word is. Uses the built-in embedder, so that switching embedders does not regroup entries. */
export function createWordRarityLookup({ engine }: Workspace): WordRarityLookup {
  return (word) => engine.builtin.embedder.rarityOf(word);
}

export function loadStoredEntriesById(tables: FailureCorpus, entries: FailureEntry[]): Map<string, FailureEntry> {
  return new Map(tables.entries.withIds(entries.map(({ id }) => id)).map((entry) => [entry.id, entry]));
}

export function mergeAndSaveEntries(
  tables: FailureCorpus,
  found: FailureEntry[],
  forgotten: Set<string> = tables.forgottenHashes(),
): void {
  const wanted = found.filter(notForgottenFilter(forgotten));
  const stored = loadStoredEntriesById(tables, wanted);
  tables.entries.save(wanted.flatMap((entry) => mergeWithStoredEntry(stored.get(entry.id), entry) ?? []));
}

function saveCapture(tables: FailureCorpus, capture: SessionCapture, forgotten: Set<string>): void {
  const { session_key, fingerprint, evidence, work, firstResponses } = capture;
  const stored = tables.entries.ofSession(session_key);
  const knownIds = findKnownIds(tables, evidence, stored, forgotten);
  const entries = capture.entries
    .filter(({ task_id }) => !forgotten.has(firstResponses.get(task_id ?? '') ?? ''))
    .map((entry) => ({ ...entry, id: knownIds.get(entry.id) ?? entry.id }));
  const ids = new Set(entries.map(({ id }) => id));
  const gone = stored.filter(({ id, source }) => SESSION_DERIVED_SOURCES.includes(source) && !ids.has(id));
  tables.entries.save(gone.map((entry) => ({ ...entry, withdrawn: true })));
  mergeAndSaveEntries(tables, entries, forgotten);
  tables.aliases.replace(listAliases(evidence, knownIds, forgotten));

  const earlierWork = tables.work.ofSession(session_key);
  tables.entries.save(moveToCurrentTasks(tables.entries.ofSession(session_key), earlierWork, work));
  tables.ratings.save(moveToCurrentTasks(tables.ratings.ofSession(session_key), earlierWork, work));
  tables.work.remove(earlierWork);
  tables.work.save(work);
  tables.setFingerprint(session_key, fingerprint);
}

export function saveCaptures(tables: FailureCorpus, captures: SessionCapture[]): void {
  if (captures.length === 0) return;
  const forgotten = tables.forgottenHashes();
  for (const capture of captures) if (!forgotten.has(capture.session_key)) saveCapture(tables, capture, forgotten);
}

/** Groups new entries into patterns and saves the result. Returns the decisions, including any new merges. */
export function groupNewEntries(
  tables: FailureCorpus,
  workspace: Workspace,
  wereImported: boolean = false,
): DecisionHistory {
  const { projects } = workspace;
  const history = new DecisionHistory(tables.decisions.all().map((each) => projects.withCurrentFixProjects(each)));
  // Keep withdrawn entries that are in a pattern, so that later entries can reuse the pattern's id.
  const isKept = ({ withdrawn, placements }: FailureEntry): boolean => !withdrawn || placements.length > 0;
  if (!wereImported && !tables.entries.ungrouped().some(isKept)) return history;
  const entries = tables.entries.forGrouping().filter(isKept);
  assignVentTopics(entries, createWordRarityLookup(workspace));
  const { changed, toMerge } = groupIntoPatterns(entries, createWordRarityLookup(workspace), wereImported);
  tables.entries.save(projects.withCurrentNames(changed));
  tables.decisions.addNew(history.mergeDuplicates(toMerge));
  return history;
}

export function loadGroupedCorpus(
  tables: FailureCorpus,
  workspace: Workspace,
  { covers = () => true, end }: Pick<CorpusUpdate, 'covers' | 'end'> = {},
): GroupedCorpus {
  const isInTime = ({ at }: { at: string }): boolean => end === undefined || Date.parse(at) < end;
  const history = groupNewEntries(tables, workspace);
  const counted = (stored: FailureEntry[]): FailureEntry[] =>
    workspace.projects.withCurrentNames(stored.filter((entry) => !entry.withdrawn && isInTime(entry)));
  const entries = once(() => counted(tables.entries.all()));
  const work = once(() => workspace.projects.withCurrentNames(tables.work.all().filter(isInTime)));
  const inputs: PatternInputs = { history, work, now: end ?? Date.now(), covers };
  const patterns = once(() => buildPatterns(entries(), inputs, workspace.settings));
  return {
    tables,
    entries,
    history,
    covers,
    get patterns() {
      return patterns();
    },
    *eachPattern() {
      for (const [id, merged] of groupBy(tables.entries.rowsByPattern(), ([pattern]) => history.resolveId(pattern))) {
        const own = counted(tables.entries.inRows(merged.flatMap(([, rows]) => rows)));
        if (own.length > 0) yield buildPattern(id, own, inputs, workspace.settings);
      }
    },
  };
}

/** Applies the update, groups new entries and calls `use`, all in one transaction. */
export function withUpdatedCorpus<Result>(
  workspace: Workspace,
  update: CorpusUpdate,
  use: (corpus: GroupedCorpus) => Result,
): Result {
  return withFailureTables(workspace.store.folder, update.access, (tables) => {
    saveCaptures(tables, update.captures ?? []);
    update.add?.(tables);
    return use(loadGroupedCorpus(tables, workspace, update));
  });
}

/** Loads metrics only for sessions that changed since they were last captured. */
function captureChangedSessions(
  { sessions, loadWithText, withText, engineOf, errors }: ReportSelection,
  workspace: Workspace,
): SessionCapture[] {
  workspace.store.upgradeEntryIds();
  const changed = withFailureTables(workspace.store.folder, 'read', (tables) => {
    const isChanged = (versions: SessionSummary[]): boolean =>
      tables.fingerprintOf(versions[0]?.session_key ?? '') !== computeCaptureFingerprint(versions);
    const candidates = sessions.filter((session) => !session.is_only_version || isChanged([session]));
    return [...groupBy(candidates, ({ session_key }) => session_key).values()].filter(isChanged);
  });
  return changed.flatMap((versions) => {
    try {
      return captureSession(versions.map(loadWithText), engineOf(versions[0] as SessionSummary).settings.assertions);
    } catch (error) {
      errors.push({ path: withText(versions[0] as SessionSummary).source, message: errorMessageOf(error) });
      return [];
    }
  });
}

/** The corpus update for a report. With paths, it covers only those sessions and goes to a temporary copy. */
export function buildCorpusUpdate(
  selection: ReportSelection,
  options: ReportOptions,
  workspace: Workspace,
): Required<Pick<CorpusUpdate, 'access' | 'captures' | 'covers'>> & CorpusUpdate {
  const keys = options.paths?.length
    ? new Set(selection.sessions.flatMap(({ session_key, session_id }) => [session_key, session_id]))
    : null;
  const fits = createFeedbackFilter(selection);
  const { start } = allowedTimeRange(options.limits);
  return {
    access: workspace.storesMetrics ? 'write' : 'scratch',
    captures: captureChangedSessions(selection, workspace),
    end: options.until === undefined ? undefined : selection.window.end,
    covers: (record) =>
      (keys?.has(record.session_key ?? record.session_id ?? '') ?? true) &&
      fits(record) &&
      Date.parse(record.at) >= start,
  };
}
