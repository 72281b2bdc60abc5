import type { Scope } from '../../analysis/selection.ts';
import { matchesId } from '../../base/digest.ts';
import { UserError } from '../../base/errors.ts';
import { plural } from '../../base/excerpt.ts';
import { type Decision, ENTRY_SOURCES, type Entry, type EntrySource } from '../../lessons/records.ts';
import {
  type Completeness,
  completenessOf,
  type ReportOptions,
  type ReportSelection,
  withSelection,
} from '../../query/report.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import {
  type EntrySummary,
  type Pattern,
  type PatternWithEntries,
  STATES,
  type State,
  summariseEntry,
} from './compute/patterns.ts';
import { decisionWithoutText, entryWithoutText, patternWithoutText } from './compute/without-text.ts';
import { corpusUpdateFor, type OpenCorpus, withUpdatedCorpus } from './corpus.ts';

export interface ListFailuresOptions extends ReportOptions {
  state?: State;
}

export interface FailureList extends Scope, Completeness {
  patterns: Pattern[];
  total_entries: number;
  /** Complaints, ratings and reflections that are in no listed pattern and have not been reviewed by a model. */
  ungrouped_entries: number;
}

export interface FoundEntry extends EntrySummary {
  patterns: Pick<Pattern, 'id' | 'title' | 'state'>[];
}

export interface SearchOptions extends ReportOptions {
  source?: EntrySource;
  limit?: number;
}

export interface SearchResult extends Completeness {
  query: string;
  total_matches: number;
  /** Newest first. */
  entries: FoundEntry[];
}

export interface PatternDetails extends Pattern {
  history: Decision[];
}

const DEFAULT_MATCHES = 20;

export interface FailureOptions extends ReportOptions {
  /** Saves the entries even when paths are given, because the command records a decision about them. */
  forceWrite?: boolean;
}

/** Updates the failure corpus from the sessions, then calls `use` in the same transaction. */
export function withFailures<Result>(
  options: FailureOptions,
  use: (corpus: OpenCorpus, workspace: Workspace, selection: ReportSelection) => Result,
): Promise<Result> {
  return withSelection(options, 'all history', async (selection, workspace) => {
    if (options.forceWrite && workspace.settings.profile !== 'calibrated')
      throw new UserError('the failure corpus is not changed under the reference profile');
    const update = corpusUpdateFor(selection, options, workspace);
    const start = options.days === undefined ? Number.NEGATIVE_INFINITY : selection.window.start;
    const covers: OpenCorpus['covers'] = (record) => update.covers(record) && Date.parse(record.at) >= start;
    const access = options.forceWrite ? 'write' : update.access;
    return withUpdatedCorpus(workspace, { ...update, access, covers }, (corpus) => use(corpus, workspace, selection));
  });
}

function listedPatternsByEntry({ patterns }: OpenCorpus): Map<Entry, Pattern[]> {
  const byEntry = new Map<Entry, Pattern[]>();
  for (const { entries, pattern } of patterns.filter(({ isListed }) => isListed))
    for (const entry of entries) byEntry.set(entry, [...(byEntry.get(entry) ?? []), pattern]);
  return byEntry;
}

/** Show an instruction only if it is in a listed pattern. */
function visibleEntries(corpus: OpenCorpus): FoundEntry[] {
  const byEntry = listedPatternsByEntry(corpus);
  return corpus.entries
    .filter((entry) => corpus.covers(entry) && (entry.source !== 'instruction' || byEntry.has(entry)))
    .map((entry) => ({
      ...summariseEntry(entry),
      patterns: (byEntry.get(entry) ?? []).map(({ id, title, state }) => ({ id, title, state })),
    }));
}

function entryFormatter({ text }: ReportOptions, { patterns }: OpenCorpus): (entry: FoundEntry) => FoundEntry {
  if (text !== false) return (entry) => entry;
  const titles = new Map(patterns.map((each) => [each.pattern.id, patternWithoutText(each).title]));
  return (entry) => ({
    ...entryWithoutText(entry),
    patterns: entry.patterns.map((each) => ({ ...each, title: titles.get(each.id) ?? '' })),
  });
}

/** Oldest first. */
export function ungroupedEntries(corpus: OpenCorpus): Entry[] {
  const byEntry = listedPatternsByEntry(corpus);
  const hasStandingInstruction = ({ teachings }: Entry): boolean =>
    teachings.some(({ instruction }) => instruction?.force === 'standing');
  return corpus.entries.filter(
    (entry) =>
      corpus.covers(entry) &&
      entry.topic === null &&
      entry.review === null &&
      !byEntry.has(entry) &&
      (entry.source !== 'instruction' || hasStandingInstruction(entry)),
  );
}

function singleMatch<Item>(reference: string, noun: string, items: Item[]): Item | undefined {
  if (items.length > 1) throw new UserError(`${reference}: matches ${plural(items.length, noun)}; give more of the id`);
  return items[0];
}

export function patternWithId(reference: string, { patterns, history }: OpenCorpus): PatternWithEntries | undefined {
  const ids = [...patterns.map(({ pattern }) => pattern.id), ...history.mergedIds()];
  const named = new Set(ids.filter((id) => matchesId(id, reference)).map((id) => history.resolveId(id)));
  return singleMatch(
    reference,
    'pattern',
    patterns.filter(({ pattern }) => named.has(pattern.id)),
  );
}

export function findPattern(reference: string, corpus: OpenCorpus): PatternWithEntries {
  const found = patternWithId(reference, corpus);
  if (found) return found;
  throw new UserError(
    `${reference}: no such pattern; see "obs failures list". A pattern listed from paths is saved only after you run "obs score" on those paths`,
  );
}

export function entryWithId<Each extends { id: string }>(reference: string, entries: Each[]): Each | undefined {
  return singleMatch(
    reference,
    'entry id',
    entries.filter(({ id }) => matchesId(id, reference)),
  );
}

export async function listFailures(options: ListFailuresOptions = {}): Promise<FailureList> {
  const { state, text = true } = options;
  if (state !== undefined && !STATES.includes(state))
    throw new UserError(`--state must be one of ${STATES.join(', ')}, not "${state}"`);
  return withFailures(options, (corpus, _, selection) => ({
    patterns: corpus.patterns
      .filter(({ isListed, pattern }) => isListed && pattern.state === (state ?? pattern.state))
      .map((each) => (text ? each.pattern : patternWithoutText(each))),
    total_entries: visibleEntries(corpus).length,
    ungrouped_entries: ungroupedEntries(corpus).length,
    ...selection.scope,
    ...completenessOf(selection, []),
  }));
}

/** Returns a pattern with its decisions, or a single entry. */
export function showFailure(reference: string, options: ReportOptions = {}): Promise<PatternDetails | FoundEntry> {
  return withFailures(options, (corpus) => {
    const entry = patternWithId(reference, corpus) ? undefined : entryWithId(reference, visibleEntries(corpus));
    if (entry) return entryFormatter(options, corpus)(entry);
    const found = findPattern(reference, corpus);
    const history = corpus.history.decisionsFor(found.pattern.id);
    return options.text === false
      ? { ...patternWithoutText(found), history: history.map(decisionWithoutText) }
      : { ...found.pattern, history };
  });
}

/** Finds entries that contain every word of the query in their text, cause or pattern titles. */
export async function searchFailures(query: string, options: SearchOptions = {}): Promise<SearchResult> {
  if (options.source !== undefined && !ENTRY_SOURCES.includes(options.source))
    throw new UserError(`--source must be one of ${ENTRY_SOURCES.join(', ')}, not "${options.source}"`);
  const normalise = (text: string): string => text.normalize('NFKC').toLowerCase();
  const words = normalise(query).split(/\s+/).filter(Boolean);
  return withFailures(options, (corpus, _, selection) => {
    const matches = visibleEntries(corpus).filter(({ source, text, cause, patterns }) => {
      const searched = normalise([text, cause, ...patterns.map(({ title }) => title)].join('\n'));
      return source === (options.source ?? source) && words.every((word) => searched.includes(word));
    });
    return {
      query,
      total_matches: matches.length,
      entries: matches
        .reverse()
        .slice(0, options.limit ?? DEFAULT_MATCHES)
        .map(entryFormatter(options, corpus)),
      ...completenessOf(selection, []),
    };
  });
}
