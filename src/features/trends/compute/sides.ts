import type { ComparisonSide } from '../../../analysis/comparison.ts';
import type { RulesRevision } from '../../../analysis/confounders.ts';
import type { TaskInSession } from '../../../analysis/distinct-tasks.ts';
import {
  distinctGroupNames,
  GROUP_NAME_GETTERS,
  type Grouping,
  groupTasksBySession,
  type SessionTasks,
} from '../../../analysis/session-work.ts';
import { createModelMatcher, formatLocalDate, type KnownModels } from '../../../analysis/window.ts';
import { UserError } from '../../../base/errors.ts';

export type SidePair = [before: ComparisonSide, after: ComparisonSide];

/** Splits sessions by when they started, because that is when a session loads its rules and model. */
export function splitAtTime(work: SessionTasks[], time: number, moment: string): SidePair {
  return [
    { label: `before ${moment}`, work: work.filter((each) => each.time < time) },
    { label: `since ${moment}`, work: work.filter((each) => each.time >= time) },
  ];
}

/**
 * Prefers exact matches. Otherwise versions match by prefix (`2.1` matches `2.1.50`), models as in a filter, and projects
 * by their short name (`api` matches `town/api`).
 */
function matchingNames(wanted: string, names: string[], by: Grouping, knownModels: KnownModels): string[] {
  const lower = wanted.toLowerCase();
  const matchesModel = createModelMatcher([by === 'model' ? wanted : undefined], knownModels);
  const isExact = (name: string): boolean => name === lower || (by === 'version' && name.endsWith(` ${lower}`));
  const isPartial = (name: string): boolean => {
    if (by === 'project') return name.endsWith(`/${lower}`);
    return by === 'version' ? ` ${name}`.includes(` ${lower}.`) : by === 'model' && matchesModel(name);
  };
  const matching = [isExact, isPartial]
    .map((fits) => names.filter((name) => fits(name.toLowerCase())))
    .find((found) => found.length > 0);
  if (matching) return matching;
  const known = names.length > 0 ? `they are: ${names.join(', ')}` : 'the logs name none';
  throw new UserError(`no ${by} "${wanted}" in these sessions; ${known}`);
}

export function splitByName(
  entries: TaskInSession[],
  by: Grouping,
  wanted: readonly [string, string],
  knownModels: KnownModels,
): SidePair {
  const names = distinctGroupNames(entries, by);
  const [first, second] = [
    matchingNames(wanted[0], names, by, knownModels),
    matchingNames(wanted[1], names, by, knownModels),
  ];
  const shared = first.find((name) => second.includes(name));
  if (shared)
    throw new UserError(`both "${wanted[0]}" and "${wanted[1]}" match the ${by} ${shared}; give longer names`);
  const sideOf = (sideNames: string[], asked: string): ComparisonSide => ({
    label: sideNames.length === 1 ? sideNames.join() : `${asked} (${sideNames.length} ${by}s)`,
    work: groupTasksBySession(entries.filter((entry) => sideNames.includes(GROUP_NAME_GETTERS[by](entry) ?? ''))),
  });
  return [sideOf(first, wanted[0]), sideOf(second, wanted[1])];
}

/**
 * Pairs each revision with the previous one that had sessions. The newest revision is included even if it has no
 * sessions yet, because that is the one the user is asking about. `revisions` must be of one file, oldest first.
 */
export function splitByRevision(work: SessionTasks[], revisions: RulesRevision[], file: string): SidePair[] {
  const starts = [
    { label: `no ${file}`, time: Number.NEGATIVE_INFINITY },
    ...revisions.map(({ commit, time }) => ({ label: `${commit} (${formatLocalDate(time)})`, time })),
  ];
  const sides = starts
    .map(({ label, time }, at) => ({
      label,
      work: work.filter((each) => each.time >= time && each.time < (starts[at + 1]?.time ?? Number.POSITIVE_INFINITY)),
    }))
    .filter((side, at) => side.work.length > 0 || at === starts.length - 1);
  return sides.slice(1).map((side, at) => [sides[at] as ComparisonSide, side]);
}
