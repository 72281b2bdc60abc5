import { recordFilter } from '../../analysis/selection.ts';
import { causeOf } from '../../base/errors.ts';
import { groupBy } from '../../base/group.ts';
import { once } from '../../base/once.ts';
import { DecisionHistory } from '../../lessons/decision-history.ts';
import { groupEntries } from '../../lessons/grouping.ts';
import type { Entry, EntrySource, TaskRef } from '../../lessons/records.ts';
import type { Rarity } from '../../lessons/terms.ts';
import type { SessionMetrics, SessionSummary } from '../../metrics/schema.ts';
import type { ReportOptions, ReportSelection } from '../../query/report.ts';
import { notForgotten } from '../../store/erase-entries.ts';
import { type CorpusAccess, type FailureCorpus, withCorpus } from '../../store/failure-corpus.ts';
import { allowedTimeRange } from '../../workspace/session-access.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { captureFingerprint, captureSession, mergeEntry, type SessionCapture } from './compute/capture.ts';
import { buildPatterns, type PatternInputs, type PatternWithEntries } from './compute/patterns.ts';
import { assignVentTopics } from './compute/vent-topics.ts';

/** The open failure corpus, with its entries grouped into patterns. */
export interface OpenCorpus {
  tables: FailureCorpus;
  entries: Entry[];
  history: DecisionHistory;
  patterns: PatternWithEntries[];
  covers(record: TaskRef & { at: string }): boolean;
}

/** What to add to the corpus, and which entries the command reports on. */
export interface CorpusUpdate {
  access: CorpusAccess;
  captures?: SessionCapture[];
  /** Runs before the entries are grouped. */
  add?(tables: FailureCorpus): void;
  covers?: OpenCorpus['covers'];
  /** Entries from this time on are ignored. */
  end?: number;
}

/** These entries come only from the session, so one that a rescan no longer finds was wrong and is withdrawn. */
const DERIVED_SOURCES: EntrySource[] = ['pushback', 'instruction', 'antipattern', 'command'];

/** Always uses the built-in embedder's word rarity, so that switching embedders does not regroup entries. */
export function rarityOf({ engine }: Workspace): Rarity {
  return (word) => engine.builtin.embedder.rarityOf(word);
}

export function storedEntriesById(tables: FailureCorpus, entries: Entry[]): Map<string, Entry> {
  return new Map(tables.entries.withIds(entries.map(({ id }) => id)).map((entry) => [entry.id, entry]));
}

export function saveEntries(tables: FailureCorpus, found: Entry[], forgotten: Set<string> = tables.forgotten()): void {
  const wanted = found.filter(notForgotten(forgotten));
  const stored = storedEntriesById(tables, wanted);
  tables.entries.save(wanted.flatMap((entry) => mergeEntry(stored.get(entry.id), entry) ?? []));
}

export function saveCaptures(tables: FailureCorpus, captures: SessionCapture[]): void {
  if (captures.length === 0) return;
  const forgotten = tables.forgotten();
  for (const { session_key, fingerprint, entries, work } of captures) {
    if (forgotten.has(session_key)) continue;
    const ids = new Set(entries.map(({ id }) => id));
    const gone = tables.entries
      .ofSession(session_key)
      .filter(({ id, source }) => DERIVED_SOURCES.includes(source) && !ids.has(id));
    tables.entries.save(gone.map((entry) => ({ ...entry, withdrawn: true })));
    saveEntries(tables, entries, forgotten);
    tables.work.remove(tables.work.ofSession(session_key));
    tables.work.save(work);
    tables.setFingerprint(session_key, fingerprint);
  }
}

/** Groups new entries into patterns and saves the result. */
export function groupCorpus(
  tables: FailureCorpus,
  workspace: Workspace,
  wereImported: boolean = false,
): { all: Entry[]; history: DecisionHistory } {
  // Keep withdrawn entries that are in a pattern, so that later entries can reuse the pattern's id.
  const all = tables.entries.all().filter(({ withdrawn, placements }) => !withdrawn || placements.length > 0);
  const history = new DecisionHistory(tables.decisions.all());
  assignVentTopics(all, rarityOf(workspace));
  const { changed, toMerge } = groupEntries(all, rarityOf(workspace), wereImported);
  tables.entries.save(changed);
  tables.decisions.addNew(history.mergeDuplicates(toMerge));
  return { all, history };
}

export function openCorpus(
  tables: FailureCorpus,
  workspace: Workspace,
  { covers = () => true, end }: Pick<CorpusUpdate, 'covers' | 'end'> = {},
): OpenCorpus {
  const isInTime = ({ at }: { at: string }): boolean => end === undefined || Date.parse(at) < end;
  const { all, history } = groupCorpus(tables, workspace);
  const entries = all.filter((entry) => !entry.withdrawn && isInTime(entry));
  const work = once(() => tables.work.all().filter(isInTime));
  const inputs: PatternInputs = { entries, history, work, now: end ?? Date.now(), covers };
  return { tables, entries, history, covers, patterns: buildPatterns(inputs, workspace.settings) };
}

/** Applies the update, groups new entries and calls `use`, all in one transaction. */
export function withUpdatedCorpus<Result>(
  workspace: Workspace,
  update: CorpusUpdate,
  use: (corpus: OpenCorpus) => Result,
): Result {
  return withCorpus(workspace.store.folder, update.access, (tables) => {
    saveCaptures(tables, update.captures ?? []);
    update.add?.(tables);
    return use(openCorpus(tables, workspace, update));
  });
}

/** Loads metrics only for sessions that changed since they were last captured. */
function captureChangedSessions(
  { sessions, originOf, engineOf, errors }: ReportSelection,
  workspace: Workspace,
): SessionCapture[] {
  const fingerprints = withCorpus(workspace.store.folder, 'read', (tables) => tables.fingerprints());
  // Use the original sessions, because a report without text has blanked the text in its copies.
  const load = (session: SessionSummary): SessionMetrics => workspace.view(originOf(session).load());
  return [...groupBy(sessions, ({ session_key }) => session_key)].flatMap(([key, versions]) => {
    const found = versions.map((session) => workspace.view(originOf(session).summary));
    if (fingerprints.get(key) === captureFingerprint(found)) return [];
    try {
      return captureSession(versions.map(load), engineOf(versions[0] as SessionSummary).settings.assertions);
    } catch (error) {
      errors.push({ path: found[0]?.source ?? key, message: causeOf(error) });
      return [];
    }
  });
}

/** With paths, the report covers only those sessions and updates a temporary copy of the corpus. */
export function corpusUpdateFor(
  selection: ReportSelection,
  options: ReportOptions,
  workspace: Workspace,
): Required<Pick<CorpusUpdate, 'access' | 'captures' | 'covers'>> & CorpusUpdate {
  const keys = options.paths?.length
    ? new Set(selection.sessions.flatMap(({ session_key, session_id }) => [session_key, session_id]))
    : null;
  const fits = recordFilter(selection);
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
