import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UserError } from '../base/errors.ts';
import { nearestFolderWith, projectSettingsFile, SETTINGS_FILE } from '../config/locations.ts';
import { changeLists } from '../config/save.ts';
import { readUserFile, writeUserFile } from '../config/user-file.ts';
import { linkTarget } from '../config/write-file.ts';
import { screened } from '../endpoint/openai-embedder.ts';
import { decision } from '../failures/history.ts';
import { guardRuleId } from '../failures/topics.ts';
import type { Fix } from '../lessons/records.ts';
import { guardName, type PolicyGuard } from '../rules/policy-guard.ts';
import { withoutRule } from '../rules/rules-text.ts';
import type { DecisionOptions } from './failure-decisions.ts';
import { findPattern, withFailures } from './failures.ts';
import { completenessOf } from './report.ts';
import { planOf, type Suggestions, type SuggestOptions } from './suggest.ts';

export interface ApplyOptions extends SuggestOptions {
  /** The root cause, to record with the fixes. */
  cause?: string;
  /** Also adds the guards to the project's settings. */
  guard?: boolean;
}

export interface Applied extends Suggestions {
  /** The patterns whose rules were added, and which are now being watched. */
  applied: string[];
  guard_file: string | null;
  watch_days: number;
}

export interface Undone {
  /** `removed` is false where the line had been changed or taken out by hand. */
  undone: { pattern: string; rule: string | null; file: string; removed: boolean }[];
}

function setGuard(path: string, pattern: string, guard: PolicyGuard | null): void {
  changeLists(path, {
    custom_rules: (rules) => [...rules.filter(({ id }) => id !== guardRuleId(pattern)), ...(guard?.custom_rules ?? [])],
    guards: (guards) => [...guards.filter(({ name }) => name !== guardName(pattern)), ...(guard?.guards ?? [])],
  });
}

/** Adds the new rules to the file, and starts their watch. If the file cannot be written, no watch starts. */
export async function applyRules(options: ApplyOptions = {}): Promise<Applied> {
  const [cause] = await screened([options.cause ?? '']);
  const typed = Object.values(options.wordings ?? {});
  if ((await screened(typed)).some((safe, at) => safe.includes('[redacted]') && !typed[at]?.includes('[redacted]')))
    throw new UserError('that wording seems to hold a secret, and a rules file is read by everyone on the project');
  return withFailures({ ...options, keeps: true }, (corpus, workspace, selection) => {
    const { plan, edit } = planOf(options, corpus, workspace, selection);
    const { file, projects } = plan;
    const guarded = options.guard ? plan.suggestions.filter(({ guard }) => guard !== null) : [];
    const folder = nearestFolderWith('.git', dirname(file)) ?? workspace.cwd;
    const guardFile = guarded.length === 0 ? null : (projectSettingsFile(workspace.cwd) ?? join(folder, SETTINGS_FILE));
    const now = new Date().toISOString();
    const fixes = edit.insertions.map(({ suggestion, inserted }) => {
      const { pattern, rule } = suggestion;
      const guard_file = guarded.includes(suggestion) ? guardFile : null;
      const insertion = { ...inserted, created_file: edit.isNewFile, guard_file };
      return decision(
        { verb: 'fix', pattern, since: now, cause: cause || null, rule, commit: null, projects, file, insertion },
        now,
      );
    });
    corpus.tables.decisions.addNew(fixes);
    for (const { pattern, guard } of guarded) setGuard(guardFile as string, pattern, guard);
    if (fixes.length > 0) writeUserFile(file, edit.content);
    return {
      ...plan,
      applied: fixes.map(({ pattern }) => pattern),
      guard_file: guardFile,
      watch_days: workspace.settings.watch_days,
      ...selection.scope,
      ...completenessOf(selection, []),
    };
  });
}

function takeOut({ pattern, rule, file, insertion }: Fix): Undone['undone'] {
  if (file === null || insertion === null) return [];
  const before = readUserFile(file);
  const content = before && withoutRule(before, insertion);
  if (content?.length === 0 && insertion.created_file && linkTarget(file) === null) rmSync(file);
  else if (content) writeUserFile(file, content);
  if (insertion.guard_file !== null) setGuard(insertion.guard_file, pattern, null);
  return [{ pattern, rule, file, removed: content !== null }];
}

/** Takes out the rules that were added last, or those of the given patterns, and ends their watch. */
export function undoRules(options: DecisionOptions & { patterns?: string[] } = {}): Promise<Undone> {
  return withFailures({ ...options, keeps: true }, (corpus) => {
    const patterns = options.patterns?.map((reference) => findPattern(reference, corpus)) ?? corpus.patterns;
    const order = corpus.tables.decisions.all().map(({ id }) => id);
    const written = [...new Set(patterns)]
      .flatMap(({ pattern }) => corpus.history.fixes(pattern.id))
      .filter(({ insertion }) => insertion !== null)
      .sort((a, b) => b.since.localeCompare(a.since) || order.indexOf(b.id) - order.indexOf(a.id));
    const fixes = options.patterns ? written : written.filter(({ since }) => since === written[0]?.since);
    if (fixes.length === 0)
      throw new UserError('nothing to undo: no rule that "obs suggest --apply" added is in place');
    corpus.tables.decisions.addNew(
      fixes.map(({ pattern, id }) => decision({ verb: 'undo', pattern, fix: id, replaced: false })),
    );
    return { undone: fixes.flatMap(takeOut).reverse() };
  });
}
