import { groupBy } from '../base/group.ts';
import { isWithin } from '../session/project.ts';
import { tookEffect } from '../session/session.ts';
import type { Edit, TaskStep, Turn, WorkingTreeAction } from './task.ts';

/** The steps of an earlier turn whose edits a later one took out again. */
export interface UndoneSteps {
  steps: TaskStep[];
  /** At least one file went back to how it was. Otherwise the edits were replaced by new ones. */
  isRevert: boolean;
}

/** A shorter line, such as a closing brace, is in almost every edit. */
const MIN_LINE_LENGTH = 4;

function distinctLines(text: string): Set<string> {
  return new Set(text.split('\n').flatMap((line) => (line.trim().length >= MIN_LINE_LENGTH ? line.trim() : [])));
}

function isMostlyIn(lines: Set<string>, others: Set<string>): boolean {
  return 2 * [...lines].filter((line) => others.has(line)).length > lines.size;
}

function editsOf(steps: TaskStep[]): { step: TaskStep; edit: Edit }[] {
  return steps.flatMap((step) => step.actions.flatMap((edit) => (edit.type === 'edit' ? { step, edit } : [])));
}

export function findUndoneSteps(turn: Turn, earlier: Turn): UndoneSteps {
  const restores = turn.steps
    .filter(tookEffect)
    .flatMap(({ actions }) => actions.filter(({ type }) => /^(?:restore|reset|uncommit)$/.test(type)));
  const restoredPaths = (restores as WorkingTreeAction[]).flatMap(({ paths }) => (paths.length > 0 ? paths : '.'));
  const changes = new Map(
    [...groupBy(editsOf(turn.steps), ({ edit }) => edit.path)].map(([path, own]) => [
      path,
      {
        mode: own.find(({ edit }) => edit.mode !== 'update')?.edit.mode,
        removed: distinctLines(own.map(({ edit }) => edit.removed).join('\n')),
        added: distinctLines(own.map(({ edit }) => edit.added).join('\n')),
      },
    ]),
  );
  const steps = new Set<TaskStep>();
  let isRevert = false;
  for (const { step, edit } of editsOf(earlier.steps)) {
    const now = changes.get(edit.path);
    const isRestored =
      now?.mode === 'delete' || restoredPaths.some((path) => path === '.' || isWithin(edit.path, path));
    if (!now && !isRestored) continue;
    const [added, removed] = [distinctLines(edit.added), distinctLines(edit.removed)];
    const isTakenOut =
      now && (now.mode === 'write' ? added.size > 0 && !isMostlyIn(added, now.added) : isMostlyIn(added, now.removed));
    const isPutBack = now && isMostlyIn(removed, now.added);
    if (isRestored || isTakenOut || isPutBack) steps.add(step);
    isRevert ||= Boolean(isRestored || isPutBack || (isTakenOut && now.added.size === 0));
  }
  return { steps: [...steps], isRevert };
}
