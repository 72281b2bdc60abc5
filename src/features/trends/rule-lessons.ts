import type { RulesRevision } from '../../analysis/confounders.ts';
import { formatLocalDate } from '../../analysis/window.ts';
import { once } from '../../base/once.ts';
import { realPathOf } from '../../config/repository.ts';
import type { FixDecision } from '../../lessons/records.ts';
import type { ReportOptions, ReportSelection } from '../../query/report.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import {
  buildCorpusUpdate,
  countSinceFix,
  createWordRarityLookup,
  type FixEvaluation,
  type PatternWithEntries,
  patternTitle,
  withUpdatedCorpus,
} from '../failures/index.ts';
import { createRuleFinder } from '../suggest/index.ts';

/** A lesson that a rule was written for, and how often it came up before and since. */
export interface RuleLesson extends Pick<FixEvaluation, 'state' | 'before' | 'since'> {
  pattern: string;
  title: string;
  /** When the rule was added. `commit` is null if that has not been committed yet. */
  date: string;
  commit: string | null;
}

/** A rules file as it is now, and the lines that each of its revisions added, oldest first. */
export interface RulesHistory {
  path: string;
  content: string;
  revisions: (RulesRevision & { added: string })[];
}

type RuleFinder = ReturnType<typeof createRuleFinder>;

interface Adoption {
  time: number;
  commit: string | null;
}

/**
 * When the file got a rule for the pattern. The rule is recognised by the wording of a recorded fix, or else by the
 * lesson itself, because a teammate's clone has no record of the fix.
 */
function findAdoption(
  { pattern, lesson, topic }: PatternWithEntries,
  fixes: FixDecision[],
  { path, revisions }: RulesHistory,
  finders: { now: RuleFinder; added: RuleFinder[] },
): Adoption | null {
  const byCommit = revisions.findLast(({ commit }) => fixes.some((fix) => fix.commit?.startsWith(commit)));
  const wordings = [...fixes.map(({ rule }) => rule).reverse(), lesson?.rule, topic?.rule, pattern.title];
  const rule = wordings.find((each) => each && finders.now(each));
  if (!rule) return byCommit ?? null;
  const revision = revisions.find((_, at) => finders.added[at]?.(rule)) ?? byCommit;
  const fix = fixes.findLast(({ file }) => file === null || realPathOf(file) === path);
  return revision ?? (fix ? { time: Date.parse(fix.since), commit: null } : null);
}

/** The lessons that the file's rules were written for, newest rule first. `projects` are those that the file serves. */
export function findRuleLessons(
  rules: RulesHistory,
  projects: Set<string | null>,
  selection: ReportSelection,
  options: ReportOptions,
  workspace: Workspace,
): RuleLesson[] {
  const { window } = selection;
  const update = buildCorpusUpdate(selection, options, workspace);
  const covers: typeof update.covers = (record) =>
    update.covers(record) &&
    projects.has(record.project) &&
    (options.days === undefined || Date.parse(record.at) >= window.start);
  const rarity = createWordRarityLookup(workspace);
  const finders = {
    now: createRuleFinder(rules.content, rarity),
    added: rules.revisions.map(({ added }) => createRuleFinder(added, rarity)),
  };
  return withUpdatedCorpus(workspace, { ...update, covers }, ({ patterns, history, tables }) => {
    const work = once(() =>
      workspace.projects
        .withCurrentNames(tables.work.all())
        .filter((task) => covers(task) && Date.parse(task.at) < window.end),
    );
    const lessons = patterns.flatMap((each): RuleLesson[] => {
      const { id, state } = each.pattern;
      const adoption =
        each.isListed && state !== 'dismissed' ? findAdoption(each, history.activeFixes(id), rules, finders) : null;
      if (!adoption || adoption.time >= window.end) return [];
      const now = Math.min(Date.now(), window.end);
      const fix = { since: new Date(adoption.time).toISOString(), projects: null };
      const result = countSinceFix(fix, each.entries, work(), now, workspace.settings.watch_days);
      const title = patternTitle(each, options);
      const { before, since } = result;
      return [
        {
          pattern: id,
          title,
          date: formatLocalDate(adoption.time),
          commit: adoption.commit,
          state: result.state,
          before,
          since,
        },
      ];
    });
    return lessons.filter(({ before }) => before.occurrences > 0).sort((a, b) => b.date.localeCompare(a.date));
  });
}
