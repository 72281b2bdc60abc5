import { matchesWildcard } from '../base/wildcard.ts';
import { isWithin } from '../session/project.ts';
import { resolveShellPath } from '../session/shell.ts';
import { isTestFile } from './changes.ts';
import type { Check, Edit, TaskStep, WorkingTreeAction } from './task.ts';

/** The step that performed an action, and the action's position among all the task's actions. */
interface ActionPosition {
  step: TaskStep;
  order: number;
}

export interface TrackedEdit extends ActionPosition {
  edit: Edit;
  /**
   * How far the edit has got in git. A `published` edit was pushed or put on another branch, so it is never treated as
   * undone.
   */
  stage: 'working' | 'staged' | 'committed' | 'published';
  undoneBy: TaskStep | null;
}

export interface CheckRun extends ActionPosition {
  check: Check;
  /** Two runs on the same code have the same version. */
  version: number;
  /** The check ran on the original source: no edits had been made yet, or all had been reverted. */
  onOriginal: boolean;
  /** The check ran while some edits were stashed, or all were reverted for comparison. */
  withoutChanges: boolean;
  /** The check ran only temporary tests that the agent wrote and did not keep. */
  isExperiment: boolean;
}

/** The edits that a task made, and the version of the code that each check ran on. */
export interface CodeHistory {
  runs: CheckRun[];
  /** Excludes edits of files that the agent created and later deleted. */
  edits: TrackedEdit[];
  /** The edits that are still in the code at the end. */
  kept: TrackedEdit[];
  version: number;
  /** The position of the last action that could affect a check's result, including formatter runs and config edits. */
  lastChange: number;
  /** A formatter, generator or package manager changed files that the log does not name. */
  usedTool: boolean;
}

/** Each new file and each copy of the project is compared with every later path, so limit how many are tracked. */
const MAX_TRACKED_PATHS = 200;
const GIT_STAGES: TrackedEdit['stage'][] = ['working', 'staged', 'committed', 'published'];
const LAST_STAGE_UNDONE_BY_ACTION = { restore: 'working', reset: 'staged', uncommit: 'committed' } as const;

/** A version is the sum of its edits' hashes, so undoing an edit restores the earlier version. */
function editHash({ order }: TrackedEdit): number {
  return (Math.imul(order + 1, 0x9e3779b1) ^ Math.imul((order + 7) * (order + 3), 0x85ebca6b)) >>> 0;
}

function affectsFile({ paths }: WorkingTreeAction, file: string): boolean {
  return (
    paths.length === 0 ||
    paths.some((path) => path === '.' || isWithin(file, path) || (path.includes('*') && matchesWildcard(path, file)))
  );
}

function isSameEdit(edit: Edit, other: Edit): boolean {
  const isKnown = edit.mode === 'update' && other.mode === 'update' && edit.removed + edit.added !== '';
  return isKnown && edit.removed === other.removed && edit.added === other.added;
}

/**
 * Adding lines and removing the same lines elsewhere is a move. Only the surrounding text distinguishes it from an
 * undo.
 */
function undoesEdit({ edit, step }: TrackedEdit, earlier: TrackedEdit): boolean {
  const isExact = step.replacements.some(({ before, after }) =>
    earlier.step.replacements.some((each) => each.before === after && each.after === before),
  );
  return (
    (isExact || (edit.removed !== '' && edit.added !== '')) &&
    isSameEdit({ ...edit, removed: edit.added, added: edit.removed }, earlier.edit)
  );
}

class SimulatedWorkingTree {
  version: number = 0;
  /** The number of edits to existing source files that are currently applied. */
  sourceEdits: number = 0;
  hasHadSourceEdit: boolean = false;
  readonly stashes: TrackedEdit[][] = [];
  /** The edits that are currently applied, by git stage. */
  private readonly stages: Record<TrackedEdit['stage'], Set<TrackedEdit>> = {
    working: new Set(),
    staged: new Set(),
    committed: new Set(),
    published: new Set(),
  };
  private readonly byFile: Map<string, TrackedEdit[]> = new Map();
  private readonly backups: Map<string, number> = new Map();
  /** Folders that hold a copy of the original code. */
  private readonly copies: Set<string> = new Set();
  private readonly affectsVersion: (edit: Edit) => boolean;
  private readonly isSourceEdit: (edit: Edit) => boolean;

  constructor(affectsVersion: (edit: Edit) => boolean, isSourceEdit: (edit: Edit) => boolean) {
    this.affectsVersion = affectsVersion;
    this.isSourceEdit = isSourceEdit;
  }

  private setUndoneBy(tracked: TrackedEdit, undoneBy: TaskStep | null): void {
    const sign = undoneBy ? -1 : 1;
    tracked.undoneBy = undoneBy;
    this.stages[tracked.stage][undoneBy ? 'delete' : 'add'](tracked);
    if (!this.affectsVersion(tracked.edit)) return;
    this.version += sign * editHash(tracked);
    if (!this.isSourceEdit(tracked.edit)) return;
    this.sourceEdits += sign;
    this.hasHadSourceEdit = true;
  }

  findProjectCopyContaining(path: string): string | undefined {
    return [...this.copies].find((copy) => isWithin(path, copy));
  }

  /** Applies an edit. Returns false if it only undoes or redoes the file's last edit. */
  addEdit(tracked: TrackedEdit): boolean {
    this.copies.delete(this.findProjectCopyContaining(tracked.edit.path) ?? '');
    const earlier = this.byFile.get(tracked.edit.path) ?? [];
    this.byFile.set(tracked.edit.path, earlier);
    const undone = earlier.at(-1);
    if (undone?.undoneBy && isSameEdit(tracked.edit, undone.edit) && !this.stashes.at(-1)?.includes(undone)) {
      this.setUndoneBy(undone, null);
      return false;
    }
    while (earlier.at(-1)?.undoneBy) earlier.pop();
    const last = earlier.at(-1);
    if (last?.stage === 'working' && undoesEdit(tracked, last)) {
      this.setUndoneBy(last, tracked.step);
      return false;
    }
    earlier.push(tracked);
    this.setUndoneBy(tracked, null);
    return true;
  }

  private editsUpToStage(stage: TrackedEdit['stage'], action: WorkingTreeAction): TrackedEdit[] {
    return GIT_STAGES.slice(0, GIT_STAGES.indexOf(stage) + 1)
      .flatMap((each) => [...this.stages[each]])
      .filter(({ edit }) => affectsFile(action, edit.path));
  }

  private moveToGitStage(edits: TrackedEdit[], stage: TrackedEdit['stage']): void {
    for (const tracked of edits) {
      this.stages[tracked.stage].delete(tracked);
      tracked.stage = stage;
      this.stages[stage].add(tracked);
    }
  }

  apply(action: WorkingTreeAction, step: TaskStep, order: number): void {
    const isUntracked = ({ edit, stage }: TrackedEdit): boolean => edit.isOwnFile && stage === 'working';
    const undo = (edits: TrackedEdit[]): TrackedEdit[] => {
      const affected = edits.filter(
        (tracked) => action.withUntracked || !isUntracked(tracked) || action.paths.includes(tracked.edit.path),
      );
      for (const tracked of affected) this.setUndoneBy(tracked, step);
      return affected;
    };
    const [file = ''] = action.paths;
    switch (action.type) {
      case 'backup':
        this.backups.set(file, order);
        break;
      case 'rollback':
        undo(
          this.editsUpToStage('committed', action).filter((tracked) => tracked.order > (this.backups.get(file) ?? 0)),
        );
        break;
      case 'copy':
        if (this.stages.committed.size + this.stages.published.size === 0 && this.copies.size < MAX_TRACKED_PATHS)
          this.copies.add(file);
        break;
      case 'unchanged':
        // `sed` and scripts exit with 0 even if their pattern matched nothing.
        undo(
          this.editsUpToStage('working', action).filter(
            (tracked) => tracked.step.toolKind === 'shell' && tracked.edit.removed !== '',
          ),
        );
        break;
      case 'stage':
        this.moveToGitStage(this.editsUpToStage('working', action), 'staged');
        break;
      case 'commit':
        this.moveToGitStage(this.editsUpToStage('staged', action), 'committed');
        break;
      case 'publish':
        this.moveToGitStage([...this.stages.committed], 'published');
        break;
      case 'stash':
        this.stashes.push(undo(this.editsUpToStage('staged', action)));
        break;
      case 'unstash':
        for (const tracked of this.stashes.pop() ?? []) this.setUndoneBy(tracked, null);
        break;
      case 'clean':
        undo(this.editsUpToStage('working', action).filter(isUntracked));
        break;
      default:
        undo(this.editsUpToStage(LAST_STAGE_UNDONE_BY_ACTION[action.type], action));
    }
  }
}

/** Returns a predicate for files that the agent created and later deleted. */
function throwawayFileFilter(edits: Edit[]): (path: string) => boolean {
  let created: string[] = [];
  const deleted = new Set<string>();
  for (const { path, mode, isOwnFile } of edits) {
    if (mode !== 'delete') {
      deleted.delete(path);
      if (isOwnFile) created = [...created.filter((file) => file !== path), path].slice(-MAX_TRACKED_PATHS);
      continue;
    }
    const isPattern = path.includes('*') || !/\.\w+$/.test(path);
    const removed = isPattern ? created.filter((file) => matchesWildcard(path, file) || isWithin(file, path)) : [];
    created = created.filter((file) => !removed.includes(file));
    if (isOwnFile || removed.length > 0) for (const file of [path, ...removed]) deleted.add(file);
  }
  return (path) => deleted.has(path);
}

export function buildCodeHistory(steps: TaskStep[]): CodeHistory {
  const all = steps.flatMap(({ actions }) => actions.filter((action) => action.type === 'edit'));
  const isThrowaway = throwawayFileFilter(all);
  // If the task changed code, a later edit of a version number or a setting does not invalidate the checks.
  const hasCode = all.some(({ kind, path }) => kind === 'code' && !isThrowaway(path));
  const editsExistingSource = ({ kind, path, isOwnFile }: Edit): boolean =>
    kind === 'code' && !isOwnFile && !isTestFile(path);
  const tree = new SimulatedWorkingTree(
    ({ kind }) => kind === (hasCode ? 'code' : 'config'),
    all.some(editsExistingSource) ? editsExistingSource : () => true,
  );
  const history: Omit<CodeHistory, 'kept' | 'version'> = { runs: [], edits: [], lastChange: -1, usedTool: false };
  let order = 0;
  for (const step of steps) {
    for (const action of step.actions) {
      order++;
      if (action.type === 'check') {
        const isInCopy = tree.findProjectCopyContaining(action.scope.folder) !== undefined;
        const isReverted = isInCopy || (tree.sourceEdits === 0 && tree.hasHadSourceEdit);
        const withoutChanges = isReverted || (tree.stashes.at(-1)?.length ?? 0) > 0;
        const { targets, folder } = action.scope;
        const isExperiment =
          targets.length > 0 &&
          targets.every(
            (target) =>
              isThrowaway(resolveShellPath(folder, target.split('::')[0] ?? '')) || /^\/(?:var\/)?tmp\//.test(target),
          );
        history.runs.push({
          isExperiment,
          step,
          order,
          check: action,
          version: isInCopy ? 0 : tree.version,
          onOriginal: isInCopy || tree.sourceEdits === 0,
          withoutChanges,
        });
      } else if (action.type === 'tool') Object.assign(history, { usedTool: true, lastChange: order });
      else if (action.type !== 'edit') tree.apply(action, step, order);
      else if (!isThrowaway(action.path)) {
        const tracked: TrackedEdit = { step, order, edit: action, stage: 'working', undoneBy: null };
        if (tree.addEdit(tracked)) history.edits.push(tracked);
        if (action.kind !== 'text') history.lastChange = order;
      }
    }
  }
  return { ...history, kept: history.edits.filter(({ undoneBy }) => undoneBy === null), version: tree.version };
}
