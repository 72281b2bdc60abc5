import { addDays, parseDayStart, sessionMatchesFilters } from '../../analysis/window.ts';
import { UserError } from '../../base/errors.ts';
import { matchesIdOrPrefix } from '../../base/id-prefix.ts';
import { nearestFolderWith } from '../../config/locations.ts';
import { redactForSending } from '../../endpoint/openai-embedder.ts';
import { Repository } from '../../git/repository.ts';
import { newDecision } from '../../lessons/decision-history.ts';
import { derivePatternId } from '../../lessons/grouping.ts';
import type { FailureEntry, PatternDecision } from '../../lessons/records.ts';
import type { CommonOptions, Workspace } from '../../workspace/workspace.ts';
import { taskIdOrEntryId } from './compute/fix-watch.ts';
import type { Pattern, PatternWithEntries } from './compute/patterns.ts';
import { showPattern } from './compute/text-fields.ts';
import { pickBestRuleWording } from './compute/wording.ts';
import { type GroupedCorpus, loadGroupedCorpus } from './corpus.ts';
import { findByIdPrefix, requirePattern, withFailureCorpus } from './list.ts';

export interface DecisionOptions extends CommonOptions {
  scan?: boolean;
  /** False leaves transcript text out of the result. */
  text?: boolean;
}

export interface FixOptions extends DecisionOptions {
  cause?: string;
  rule?: string;
  commit?: string;
  /** The day the fix took effect, as YYYY-MM-DD. Defaults to now. */
  date?: string;
  /** Limits the fix to this project. */
  project?: string;
}

/** Saves the decisions that `decide` returns, and returns the updated patterns for its `ids`. */
function recordDecisions(
  { settings, env, cwd, scan, text = true, onProgress, onWarning }: DecisionOptions,
  decide: (corpus: GroupedCorpus, workspace: Workspace) => { decisions: PatternDecision[]; ids: string[] },
): Promise<Pattern[]> {
  return withFailureCorpus(
    { settings, env, cwd, scan, onProgress, onWarning, forceWrite: true },
    (corpus, workspace) => {
      const { decisions, ids } = decide(corpus, workspace);
      corpus.tables.decisions.addNew(decisions);
      const { patterns } = loadGroupedCorpus(corpus.tables, workspace);
      const decided = ids.flatMap((id) => patterns.find(({ pattern }) => pattern.id === id) ?? []);
      return decided.map((each) => showPattern(each, { text }));
    },
  );
}

/** Confirms or dismisses patterns. Confirming a pattern also cancels its dismissal. */
export function judgeFailures(
  verb: 'confirm' | 'dismiss',
  references: string[],
  options: DecisionOptions = {},
): Promise<Pattern[]> {
  return recordDecisions(options, (corpus) => {
    const ids = [...new Set(references.map((reference) => requirePattern(reference, corpus).pattern.id))];
    return { ids, decisions: ids.map((pattern) => newDecision({ verb, pattern })) };
  });
}

/** Merges the other patterns into the first. Their ids become aliases of the first. */
export function mergeFailures(references: string[], options: DecisionOptions = {}): Promise<Pattern[]> {
  return recordDecisions(options, (corpus) => {
    const [into, ...others] = new Set(references.map((reference) => requirePattern(reference, corpus).pattern.id));
    if (into === undefined || others.length === 0) throw new UserError('a merge needs two different patterns');
    return {
      ids: [into],
      decisions: others.map((pattern) => newDecision({ verb: 'merge', pattern, into, by: 'person' })),
    };
  });
}

function moveToNewPattern(
  { pattern, entries }: PatternWithEntries,
  references: string[],
  title: string | undefined,
  corpus: GroupedCorpus,
): PatternDecision {
  const named = references.map((reference) => {
    const entry = findByIdPrefix(reference, entries);
    if (!entry)
      throw new UserError(`${reference}: not an entry of ${pattern.id}; to list them: obs failures show ${pattern.id}`);
    return entry;
  });
  const tasks = new Set(named.map(taskIdOrEntryId));
  const moved = entries.filter((entry) => tasks.has(taskIdOrEntryId(entry)));
  if (moved.length === entries.length) throw new UserError(`the split would leave ${pattern.id} empty`);
  const id = derivePatternId('split', pattern.id, ...moved.map((entry) => entry.id));
  const newPlacements = ({ placements }: FailureEntry): FailureEntry['placements'] =>
    placements.map((each) =>
      corpus.history.resolveId(each.pattern) === pattern.id ? { ...each, pattern: id, by: 'person' } : each,
    );
  corpus.tables.entries.save(moved.map((entry) => ({ ...entry, placements: newPlacements(entry) })));
  const own = pickBestRuleWording(
    moved.flatMap(({ teachings }) => teachings.flatMap(({ instruction }) => instruction ?? [])),
  );
  return newDecision({
    verb: 'name',
    pattern: id,
    title: title ?? own?.text ?? named[0]?.text ?? '',
    rule: null,
    by: 'person',
  });
}

/** Moves entries into a new pattern. Passing the id of a merged-in pattern undoes that merge. */
export async function splitFailure(
  reference: string,
  parts: string[],
  options: DecisionOptions & { title?: string } = {},
): Promise<Pattern[]> {
  const [title] = options.title === undefined ? [] : await redactForSending([options.title]);
  return recordDecisions(options, (corpus) => {
    const original = requirePattern(reference, corpus);
    const merged = corpus.history.mergedIds().filter((id) => corpus.history.resolveId(id) === original.pattern.id);
    const unmerged = merged.filter((id) => parts.some((part) => matchesIdOrPrefix(id, part)));
    const entries = parts.filter((part) => !unmerged.some((id) => matchesIdOrPrefix(id, part)));
    const decisions = [
      ...unmerged.map((pattern) => newDecision({ verb: 'unmerge', pattern })),
      ...(entries.length > 0 ? [moveToNewPattern(original, entries, title, corpus)] : []),
    ];
    return { decisions, ids: [original.pattern.id, ...decisions.map(({ pattern }) => pattern)] };
  });
}

/** Resolves a name such as HEAD to a commit. A hash is not checked, because it may belong to another repository. */
function resolveCommit(name: string, { cwd = process.cwd(), env = process.env }: CommonOptions): string {
  if (/^[0-9a-f]{7,64}$/.test(name)) return name;
  const folder = nearestFolderWith('.git', cwd);
  if (folder === null) throw new UserError(`--commit ${name}: not in a git repository, so give the commit's hash`);
  return new Repository(folder, env).resolveCommit(name).commit;
}

/** A fix starts at the end of its day, so that the correction that prompted it that day does not reopen it. */
function endOfDayOrNow(date: string): string {
  const start = parseDayStart(date, '--date');
  if (start > Date.now()) throw new UserError(`--date ${date} is in the future`);
  return new Date(Math.min(addDays(start, 1) - 1, Date.now())).toISOString();
}

/** Records a fix and starts watching it. If a fix is already being watched, updates it and continues the watch. */
export async function recordFix(reference: string, options: FixOptions): Promise<Pattern[]> {
  const { cause, rule, date, project } = options;
  if ((cause ?? rule ?? options.commit) === undefined)
    throw new UserError('say what was done: give --cause, --rule or --commit');
  const day = date === undefined ? undefined : endOfDayOrNow(date);
  const commit = options.commit === undefined ? undefined : resolveCommit(options.commit, options);
  const [safeCause, safeRule] = await redactForSending([cause ?? '', rule ?? '']);
  return recordDecisions(options, (corpus, workspace) => {
    const { pattern, entries } = requirePattern(reference, corpus);
    const { id, watch, projects } = pattern;
    const filters = workspace.projects.resolveFilters({ project }, true);
    const matching = entries.filter((entry) => sessionMatchesFilters({ ...entry, agent: '' }, filters));
    const fixProjects =
      project === undefined ? null : projects.filter((name) => matching.some((entry) => entry.project === name));
    if (fixProjects?.length === 0)
      throw new UserError(`--project: ${id} was seen in ${projects.join(', ') || 'no project'}`);
    const isAddition =
      watch !== null &&
      watch.state !== 'reopened' &&
      (fixProjects === null || String(watch.fix.projects) === String(fixProjects));
    const earlier = isAddition ? corpus.history.activeFixes(id).find((fix) => fix.id === watch.fix.id) : undefined;
    const fix = newDecision({
      verb: 'fix',
      pattern: id,
      since: day ?? earlier?.since ?? new Date().toISOString(),
      cause: safeCause || (earlier?.cause ?? null),
      rule: safeRule || (earlier?.rule ?? null),
      commit: commit ?? earlier?.commit ?? null,
      projects: fixProjects ?? earlier?.projects ?? null,
      file: earlier?.file ?? null,
      insertion: earlier?.insertion ?? null,
    });
    return {
      ids: [id],
      decisions: [
        ...(earlier ? [newDecision({ verb: 'undo', pattern: id, fix: earlier.id, replaced: true })] : []),
        fix,
      ],
    };
  });
}
