import * as z from 'zod';
import { UserError } from '../../base/errors.ts';
import { plural } from '../../base/excerpt.ts';
import { asObject } from '../../base/json.ts';
import { stripText } from '../../base/strip-text.ts';
import { redactForSending } from '../../endpoint/openai-embedder.ts';
import { FAILURE_KIND_DESCRIPTIONS } from '../../lessons/kinds.ts';
import { type ReportCompleteness, type ReportOptions, reportCompleteness } from '../../query/report.ts';
import {
  type AssignableLesson,
  applyAssignment,
  assignmentSchema,
  listAssignableLessons,
} from './compute/assignment.ts';
import { type EntrySummary, summariseEntry } from './compute/patterns.ts';
import { ENTRY_TEXT_FIELDS, patternTitle } from './compute/text-fields.ts';
import type { DecisionOptions } from './decisions.ts';
import { findByIdPrefix, findPatternByIdPrefix, findUngroupedEntries, withFailureCorpus } from './list.ts';

export interface UngroupedEntries extends ReportCompleteness {
  total_entries: number;
  /** The most recent entries, sorted oldest first. */
  entries: EntrySummary[];
  patterns: AssignableLesson[];
  kinds: typeof FAILURE_KIND_DESCRIPTIONS;
}

export interface AssignResult {
  assigned: number;
  without_lesson: number;
  new_patterns: AssignableLesson[];
}

const DEFAULT_ENTRY_LIMIT = 100;
const MAX_PROBLEMS_SHOWN = 5;

/** Lists the entries that obs could not group, with the patterns and kinds that an agent can assign them to. */
export function listUngrouped(options: ReportOptions & { limit?: number } = {}): Promise<UngroupedEntries> {
  return withFailureCorpus(options, (corpus, _, selection) => {
    const entries = findUngroupedEntries(corpus);
    const shown = entries.slice(-(options.limit ?? DEFAULT_ENTRY_LIMIT)).map(summariseEntry);
    return {
      total_entries: entries.length,
      entries: stripText(shown, ENTRY_TEXT_FIELDS, options),
      patterns: listAssignableLessons(
        corpus.patterns.map((each) => ({ ...each, pattern: { ...each.pattern, title: patternTitle(each, options) } })),
      ),
      kinds: FAILURE_KIND_DESCRIPTIONS,
      ...reportCompleteness(selection, []),
    };
  });
}

function assignmentError(problems: string[]): UserError {
  const more =
    problems.length > MAX_PROBLEMS_SHOWN
      ? `; and ${plural(problems.length - MAX_PROBLEMS_SHOWN, 'other problem')}`
      : '';
  return new UserError(`nothing was assigned: ${problems.slice(0, MAX_PROBLEMS_SHOWN).join('; ')}${more}`);
}

/** Accepts `{"assignments": […]}` or just the array. If any assignment is invalid, none is applied. */
export async function assignFailures(input: unknown, options: DecisionOptions = {}): Promise<AssignResult> {
  const list = Array.isArray(input) ? input : asObject(input).assignments;
  if (!Array.isArray(list))
    throw assignmentError(['give {"assignments": [{"entry", "kind", "lesson" or "pattern"}, …]}']);
  const { data, error } = z.array(assignmentSchema).safeParse(list);
  if (error)
    throw assignmentError(
      error.issues.map(
        ({ path: [at, key], message }) => `assignment ${Number(at) + 1}: ${key ? `"${String(key)}": ` : ''}${message}`,
      ),
    );
  const lessons = await redactForSending(data.map(({ lesson }) => lesson ?? ''));
  return withFailureCorpus({ ...options, forceWrite: true }, (corpus) => {
    const known = new Set(listAssignableLessons(corpus.patterns).map(({ id }) => id));
    const problems: string[] = [];
    const seen = new Set<string>();
    const results = data.flatMap((assignment, at) => {
      const entry = findByIdPrefix(assignment.entry, corpus.entries());
      const named = assignment.pattern ?? null;
      const pattern = named === null || known.has(named) ? named : findPatternByIdPrefix(named, corpus)?.pattern.id;
      const problem = [
        !entry && `no entry has the id ${assignment.entry}`,
        entry && seen.has(entry.id) && `the entry ${assignment.entry} is assigned twice`,
        pattern === undefined && `no pattern has the id ${named}; for a new one give only "lesson"`,
        assignment.kind === 'bug' && (named ?? assignment.lesson) && 'a bug has no lesson',
      ].find(Boolean);
      if (problem) problems.push(`assignment ${at + 1}: ${problem}`);
      if (problem || !entry) return [];
      seen.add(entry.id);
      return applyAssignment(entry, { ...assignment, lesson: lessons[at], pattern }, 'agent', corpus.history);
    });
    if (problems.length > 0) throw assignmentError(problems);
    const nameDecisions = results.flatMap(({ nameDecision }) => (nameDecision?.verb === 'name' ? nameDecision : []));
    corpus.tables.entries.save(results.map(({ entry }) => entry));
    corpus.tables.decisions.addNew(nameDecisions);
    const without_lesson = results.filter(({ pattern }) => pattern === null).length;
    return {
      assigned: results.length - without_lesson,
      without_lesson,
      new_patterns: nameDecisions.map(({ pattern, title }) => ({ id: pattern, title })),
    };
  });
}

/** Undoes assignments by models and agents, except in patterns they created that the user has confirmed or fixed. */
export function undoAssignments(options: DecisionOptions = {}): Promise<{ undone: number }> {
  return withFailureCorpus({ ...options, forceWrite: true }, ({ entries, history, tables }) => {
    const isConfirmedOrFixed = (id: string): boolean =>
      history.latestNaming(id)?.by === 'model' &&
      (history.verdict(id) === 'confirmed' || history.activeFixes(id).length > 0);
    const undone = entries()
      .filter(
        ({ review, placements }) =>
          review && !placements.some(({ pattern }) => isConfirmedOrFixed(history.resolveId(pattern))),
      )
      .map((entry) => ({ ...entry, review: null, placements: entry.placements.filter(({ by }) => by !== 'model') }));
    tables.entries.save(undone);
    return { undone: undone.length };
  });
}
