import { once } from '../base/once.ts';
import { lastPathSegment } from '../base/path.ts';
import { createFileEdit } from '../session/file-edit.ts';
import { type Invocation, operandsOf } from '../session/invocation.ts';
import { normaliseFolder } from '../session/project.ts';
import type { FileEdit, Session, Step } from '../session/session.ts';
import { resolveShellPath } from '../session/shell.ts';
import { fileKindOf, fileKindOfEdit, isScratchPath, UNKNOWN_FILE_PATH } from './changes.ts';
import { checkKindOfInvocation, INTERPRETER_PROGRAM_REGEX, scriptFileName, unwrapContainer } from './check-commands.ts';
import { parseTestCounts } from './check-output.ts';
import { parseCheckScope } from './check-scope.ts';
import { type CheckCall, inferCheckResult, parseCheckOutput } from './checks.ts';
import { parseGitAction, showsNoChanges } from './git-actions.ts';
import { type CheckAwaitingResult, findLateCheckResult, toPendingCheck } from './late-result.ts';
import { SessionPathResolver } from './locations.ts';
import { SeenFiles } from './seen-files.ts';
import { changesUnnamedFiles, fileRewrittenBy, inferShellEdits } from './shell-edits.ts';
import type { Action, ChangedFile, Check, CheckKind, CheckScope, Edit, TaskStep, WorkingTreeAction } from './task.ts';

const NON_TEST_PROGRAM_REGEX =
  /^(?:cat|head|tail|less|nl|grep|rg|sed|awk|jq|ls|find|echo|printf|wc|sort|cd|git|gh|curl|sleep|wait|diff|bd|tee|true|set|export|source|\.|rm|ps|findstr)$/;
const BROWSER_CHECK_TOOL_REGEX =
  /(?:browser|playwright|puppeteer|chrome|preview).{0,100}(?:screenshot|snapshot|eval|javascript|click|console|page_text|run_code)/i;
const STASH_DROPPED_OUTPUT_REGEX = /^Dropped (?:refs\/)?stash/m;
const GENERIC_FOLDER_NAME_REGEX = /^(?:src|lib|app|tests?|tmp|home|usr|\.*)$/;
const THROWAWAY_FILE_NAME_REGEX = /^(?:repro(?:duce|duction)?|scratch|tmp)(?:[_.\d-]|$)/i;
const BACKUP_SUFFIX_REGEX = /\.(?:bak|orig|old|backup|save)$|~$/;
const MAX_COMMAND_LENGTH = 500;

/** Works out what each step did to the code and which checks it ran. Steps must be read in order. */
export class ActionReader {
  private readonly locations: SessionPathResolver;
  private readonly workingFolder: string | null;
  private readonly written: { files: Set<string>; modules: Set<string> } = { files: new Set(), modules: new Set() };
  /** A later write to one of these is not creating a new file. */
  private readonly seenFiles: SeenFiles = new SeenFiles();
  private readonly createdFiles: Set<string> = new Set();
  /** Maps the name of each script that the agent wrote to the file that the script rewrites. */
  private readonly patchScripts: Map<string, string> = new Map();
  /** Maps the path of each backup to the name of the original file. */
  private readonly backups: Map<string, string> = new Map();
  private pending: CheckAwaitingResult | null = null;

  constructor(session: Session) {
    this.workingFolder = session.workingFolder;
    this.locations = new SessionPathResolver(session);
  }

  read(step: Step): TaskStep {
    const wasRun = step.status !== 'rejected' && step.status !== 'cancelled';
    const changes: ChangedFile[] = [];
    const actions = wasRun ? this.actionsOf(step, changes) : [];
    if (wasRun && !actions.some(({ type }) => type === 'check')) this.resolvePendingCheck(step);
    this.recordSeenFiles(step, actions);
    const lastEdit = actions.findLastIndex(
      (action) => action.type === 'edit' && action.kind === 'code' && action.mode !== 'delete',
    );
    const checks: Check[] = [];
    let isStashed = false;
    for (const [at, action] of actions.entries()) {
      if (action.type === 'stash' || action.type === 'unstash') isStashed = action.type === 'stash';
      if (action.type === 'check' && at > lastEdit && !isStashed) checks.push(action);
    }
    return Object.assign(step, { changes, checks, actions });
  }

  private recordEdit(edit: FileEdit, folder: string, changes: ChangedFile[], isProse: boolean = false): Edit[] {
    const fullPath = edit.path === UNKNOWN_FILE_PATH ? edit.path : resolveShellPath(folder, edit.path);
    const name = lastPathSegment(fullPath);
    const rewritten =
      edit.mode === 'update'
        ? undefined
        : fileRewrittenBy(edit.added, (path) => this.seenFiles.has(lastPathSegment(path)));
    if (rewritten) this.patchScripts.set(name, rewritten);
    else if (edit.mode === 'write') this.patchScripts.delete(name);
    const kind = isProse ? 'text' : fileKindOfEdit({ ...edit, path: fullPath });
    if (kind === 'code') this.written.files.add(name);
    if (isScratchPath(fullPath, this.workingFolder)) return [];

    const path = this.locations.canonicalPath(fullPath);
    if (
      edit.mode === 'create' ||
      (edit.mode === 'write' && !this.seenFiles.has(name)) ||
      THROWAWAY_FILE_NAME_REGEX.test(name)
    )
      this.createdFiles.add(path);
    if (edit.mode !== 'delete') changes.push({ path: folder === '.' ? normaliseFolder(edit.path) : fullPath, kind });
    if (kind === 'code')
      for (const part of path.replace(/\.\w+$/, '').split('/'))
        if (!GENERIC_FOLDER_NAME_REGEX.test(part)) this.written.modules.add(part);
    return [{ type: 'edit', ...edit, path, kind, isOwnFile: this.createdFiles.has(path) }];
  }

  private actionsOf(step: Step, changes: ChangedFile[]): Action[] {
    if (step.toolKind === 'shell') return this.shellActions(step, changes);
    if (step.toolKind === 'other' && step.status === 'ok' && BROWSER_CHECK_TOOL_REGEX.test(step.tool))
      return [createPassedBrowserCheck()];
    if (step.toolKind !== 'edit' || step.status === 'failed') return [];
    const named = step.paths.length > 0 ? step.paths : [UNKNOWN_FILE_PATH];
    const edits = step.edits.length > 0 ? step.edits : named.map((path) => createFileEdit(path, 'update'));
    const isProse = step.replacements.length > 0 && step.replacements.every(({ onlyComments }) => onlyComments);
    const isNew = step.output.startsWith('File created');
    return edits.flatMap((edit) => {
      if (edit.mode === 'delete') changes.push({ path: normaliseFolder(edit.path), kind: fileKindOf(edit.path) });
      const mode = isNew && !this.seenFiles.has(lastPathSegment(edit.path)) ? 'create' : edit.mode;
      return this.recordEdit({ ...edit, mode }, '.', changes, isProse);
    });
  }

  private detectBackupOrRollback(invocation: Invocation): WorkingTreeAction | null {
    const [from = '', to = '', ...more] = operandsOf(invocation);
    if (!/^(?:cp|mv)$/.test(invocation.program) || more.length > 0) return null;
    if (this.backups.get(from) === lastPathSegment(to) || from.replace(BACKUP_SUFFIX_REGEX, '') === to)
      return { type: 'rollback', paths: [to], withUntracked: true };
    const copy = to.endsWith('/') ? to + lastPathSegment(from) : to;
    if (invocation.program === 'cp' && (BACKUP_SUFFIX_REGEX.test(to) || isScratchPath(copy, this.workingFolder))) {
      this.backups.set(copy, lastPathSegment(from));
      return { type: 'backup', paths: [from], withUntracked: true };
    }
    return null;
  }

  private readFileEffects(invocation: Invocation, folder: string, changes: ChangedFile[]): Action[] {
    const treeAction = parseGitAction(invocation) ?? this.detectBackupOrRollback(invocation);
    const script = INTERPRETER_PROGRAM_REGEX.test(invocation.program)
      ? scriptFileName(invocation)
      : lastPathSegment(invocation.path);
    const patched = this.patchScripts.get(script);
    const edits = treeAction ? [] : patched ? [createFileEdit(patched, 'update')] : inferShellEdits(invocation);
    return [
      ...(treeAction
        ? [
            {
              ...treeAction,
              paths: treeAction.paths.map((path) => this.locations.canonicalPath(resolveShellPath(folder, path))),
            },
          ]
        : []),
      ...edits.flatMap((edit) => this.recordEdit(edit, folder, changes)),
      ...(changesUnnamedFiles(invocation) ? [{ type: 'tool' as const }] : []),
    ];
  }

  private shellActions(step: Step, changes: ChangedFile[]): Action[] {
    const folders = this.locations.trackWorkingFolders(step);
    const invocations = step.invocations.map(unwrapContainer);
    const calls: CheckCall[] = [];
    const effects = invocations.map((invocation, at) => {
      const programActions = this.readFileEffects(invocation, folders[at] ?? '.', changes);
      const kind = programActions.some((action) => action.type === 'edit' && action.kind === 'code')
        ? null
        : this.classifyCheck(invocation);
      if (kind) calls.push({ kind, at });
      return programActions;
    });
    this.addTestRunFromOutput(step, calls);
    // When an agent cleans up its own scripts, assume that it also created any unseen files that it deletes with them.
    const deletions = effects.flat().filter((action) => action.type === 'edit' && action.mode === 'delete') as Edit[];
    if (deletions.some(({ isOwnFile }) => isOwnFile))
      for (const edit of deletions) edit.isOwnFile ||= !this.seenFiles.has(lastPathSegment(edit.path));

    const restoreAt = effects.findIndex((programActions) =>
      programActions.some(({ type }) => /^(?:unstash|rollback|restore)$/.test(type)),
    );
    const split = restoreAt < 0 ? -1 : startOfOutputAfter(step, restoreAt);
    const callsOnSide = (isBefore: boolean): CheckCall[] => calls.filter(({ at }) => at < restoreAt === isBefore);
    const wholeOutput = once(() => parseCheckOutput(step, calls, step.output));
    const before = once(() => parseCheckOutput(step, callsOnSide(true), step.output.slice(0, split)));
    const after = once(() => parseCheckOutput(step, callsOnSide(false), step.output.slice(split)));
    for (const call of calls) {
      const parsed = split < 0 ? wholeOutput() : call.at < restoreAt ? before() : after();
      const invocation = invocations[call.at] as Invocation;
      const scope = parseCheckScope(invocation, folders[call.at] ?? '.', (path) =>
        this.locations.relativeToProject(path),
      );
      const check: Check = {
        type: 'check',
        kind: call.kind,
        scope,
        invocation,
        ...inferCheckResult(step, call, parsed),
      };
      effects[call.at]?.push(check);
      this.pending = toPendingCheck(check, parsed.rawOutput);
    }
    return [
      ...effects.flat(),
      ...(showsNoChanges(step) ? [{ type: 'unchanged' as const, paths: [], withUntracked: false }] : []),
    ];
  }

  /** The kind of check, if any. The agent's own trial script is never a project test, whatever its name. */
  private classifyCheck(invocation: Invocation): CheckKind | null {
    const kind = checkKindOfInvocation(invocation, this.written);
    const script = INTERPRETER_PROGRAM_REGEX.test(invocation.program)
      ? scriptFileName(invocation)
      : lastPathSegment(invocation.path);
    return kind && this.createdFiles.has(script) ? 'run' : kind;
  }

  /** Detects a test run by its summary output, even if the command was a project script or a git hook. */
  private addTestRunFromOutput(step: Step, calls: CheckCall[]): void {
    if (calls.some(({ kind }) => kind === 'test')) return;
    const at =
      calls.at(-1)?.at ??
      step.invocations.findLastIndex(
        ({ program, args, isCmdlet }) =>
          !(isCmdlet || NON_TEST_PROGRAM_REGEX.test(program)) || (program === 'git' && args[0] === 'push'),
      );
    if (at < 0 || (calls.length > 0 && this.createdFiles.has(scriptFileName(step.invocations[at] as Invocation))))
      return;
    const counts = parseTestCounts(step.output);
    if (counts ? counts.passed + counts.failed === 0 : !/^ok {1,4}\t/m.test(step.output)) return;
    if (calls.at(-1)?.kind === 'run') calls.pop();
    calls.push({ kind: 'test', at });
  }

  private resolvePendingCheck(step: Step): void {
    const result = this.pending && findLateCheckResult(this.pending, step);
    if (!this.pending || !result) return;
    Object.assign(this.pending.check, result);
    this.pending = null;
  }

  private recordSeenFiles(step: Step, actions: Action[]): void {
    const hasFailure = actions.some((action) => action.type === 'check' && action.passed === false);
    const listsFiles =
      step.toolKind === 'search' || step.invocations.some(({ program }) => /^(?:ls|find|grep|rg)$/.test(program));
    this.seenFiles.addNamesIn(step.description.slice(0, MAX_COMMAND_LENGTH).split('<<')[0] ?? '');
    if (hasFailure || listsFiles) this.seenFiles.addNamesIn(step.output);
  }
}

/**
 * The offset where the output of the programs after index `at` starts, or -1. It is found from git's stash message, an
 * `echo` or a final `tail -1`.
 */
function startOfOutputAfter({ invocations, output }: Step, at: number): number {
  const next = invocations[at + 1];
  const marker = next?.program === 'echo' ? next.args.join(' ') : '';
  const restored = output.search(STASH_DROPPED_OUTPUT_REGEX);
  if (restored >= 0) return restored;
  if (marker !== '') return output.indexOf(marker);
  const last = invocations.at(-1);
  const isLastLine =
    at < invocations.length - 1 && last?.program === 'tail' && /^-(?:n ?)?1$/.test(last.args.join(' '));
  return isLastLine ? output.trimEnd().lastIndexOf('\n') : -1;
}

function createPassedBrowserCheck(): Check {
  const scope: CheckScope = {
    tool: null,
    language: null,
    folder: '.',
    targets: [],
    filters: [],
    excludes: [],
    suite: null,
    namedSuite: null,
    runsEverything: false,
  };
  return { type: 'check', kind: 'run', scope, invocation: null, passed: true, noResult: null, output: '' };
}
