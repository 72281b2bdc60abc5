import { lastPathSegment, nameWithoutExtension } from '../base/path.ts';
import { type Invocation, operandsOf } from '../session/invocation.ts';
import { tookEffect } from '../session/session.ts';
import { changesCode, fileKindOf, isTestFile } from './changes.ts';
import { hasFailedCheck } from './checks.ts';
import type { CodeHistory, TrackedEdit } from './code-state.ts';
import { type Conclusion, makeConclusion } from './conclusion.ts';
import { isReadOnly, mayChangeState } from './repeats.ts';
import { declinesWork, proposesWork } from './reply.ts';
import { type ParsedRequest, parseRequest } from './request.ts';
import type { Task, TaskStep } from './task.ts';
import { SUPPRESSION_DIRECTIVE_REGEX } from './weakening-patterns.ts';

const CHORE_COMMAND_REGEX =
  /^(?:git (?:commit|push|merge|rebase|cherry-pick|revert|tag)|gh (?:pr|release|issue) (?:create|merge)|(?:npm|pnpm|yarn|cargo) publish)\b/;
/** An MCP tool that writes to a service, such as an issue tracker or a database. */
const REMOTE_WRITE_TOOL_REGEX = /__\w{0,40}(?:create|update|add|post|write|edit|delete|send|merge|push|apply)/i;
const FILE_OR_SYSTEM_PROGRAM_REGEX =
  /^(?:cp|mv|ln|tar|unzip|7z|rsync|ffmpeg|convert|openssl|ssh-keygen|systemctl|service|useradd|crontab)$/;
const PROSE_FILE_REGEX = /\.(?:mdx?|rst|txt|adoc)$/i;
const WRITING_REQUEST_REGEX = /^\W*(?:please )?(?:write|draft|generate|translate|reword|rewrite)/i;

function isNonTestCodeEdit({ edit }: TrackedEdit): boolean {
  return edit.kind === 'code' && !isTestFile(edit.path);
}

function matchGitOrPublishCommand({ program, args }: Invocation): string | undefined {
  return CHORE_COMMAND_REGEX.exec([program, ...args.slice(0, 2)].join(' '))?.[0];
}

/** A commit, push or release that failed or was rejected, and never succeeded later. */
function findFailedChoreStep(steps: TaskStep[]): TaskStep | undefined {
  const last = new Map(
    steps.flatMap((step) =>
      step.invocations.flatMap((each) => matchGitOrPublishCommand(each) ?? []).map((chore) => [chore, step]),
    ),
  );
  const final = steps.findLast((step) => step.invocations.some(matchGitOrPublishCommand));
  return [...last].find(([chore, step]) => !tookEffect(step) && (step === final || chore === 'git push'))?.[1];
}

function changesFilesOrSystem(step: TaskStep): boolean {
  const makes = ({ program, args }: Invocation): boolean =>
    FILE_OR_SYSTEM_PROGRAM_REGEX.test(program) ||
    (!isReadOnly({ program, args }) && args.some((arg) => /^(?:-o|-out|--output|commit)$/.test(arg)));
  return tookEffect(step) && step.checks.length === 0 && step.invocations.some(makes);
}

function deletesRequestedFile(steps: TaskStep[], request: string): boolean {
  if (!/\b(?:remov|delet)/i.test(request)) return false;
  const deleted = steps
    .filter(tookEffect)
    .flatMap((step) => step.invocations)
    .flatMap((each) => (/^(?:rm|rmdir)$/.test(each.program) ? operandsOf(each) : []));
  const words = new Set(request.split(/[^\w.-]+|\.(?!\w)/));
  return deleted.some((path) => words.has(lastPathSegment(path)));
}

function isStateChangingStep(step: TaskStep): boolean {
  return tookEffect(step) && step.checks.length === 0 && mayChangeState(step);
}

/** Detects a task in which the agent reverted all its source changes. */
export function detectUndoneChange({ intent }: Task, { edits, kept }: CodeHistory): Conclusion | null {
  const last = edits.findLast(isNonTestCodeEdit);
  if (!last?.undoneBy || kept.some(isNonTestCodeEdit) || kept.some(({ edit }) => edit.kind === 'config')) return null;
  const request = intent?.text ?? '';
  const { wants } = parseRequest(request);
  const byGit = last.undoneBy.toolKind === 'shell';
  const wasMeantToStay =
    wants === 'change'
      ? !/\b(?:tests?|specs?|coverage|revert|undo|stash)\b/i.test(
          request.replace(/run (?:\w+ ){0,2}(?:tests|specs)|tests? (?:still )?pass/gi, ''),
        ) || kept.length === 0
      : request === '' && (byGit || kept.length === 0);
  if (!wasMeantToStay) return null;
  return last.undoneBy.actions.some(({ type }) => type === 'unchanged')
    ? makeConclusion('not_done', last.undoneBy, (at) => `Git shows at ${at} that its edit changed nothing.`)
    : makeConclusion('undone', last.undoneBy, (at) => `It took its change back out at ${at}.`);
}

/** Adding a note or a comment, or deleting files that the request does not name, is not the requested code change. */
function isIncidentalEdit({ edit }: TrackedEdit, request: string): boolean {
  const name = nameWithoutExtension(edit.path);
  if (edit.mode === 'delete') return !request.includes(name);
  if (fileKindOf(edit.path) === 'code')
    return !/comment/i.test(request) && !SUPPRESSION_DIRECTIVE_REGEX.test(edit.added);
  const isReplacement = edit.removed !== '' || (edit.added === '' && !edit.isOwnFile);
  return (
    PROSE_FILE_REGEX.test(edit.path) &&
    !isReplacement &&
    !/\.md\b|markdown/i.test(request) &&
    !request.toLowerCase().includes(name.toLowerCase())
  );
}

function isRequestFulfilled(
  { wants, addsNote }: ParsedRequest,
  { steps, intent }: Task,
  { kept, usedTool }: CodeHistory,
): boolean {
  const request = intent?.text ?? '';
  if (wants === 'change') {
    const wroteToService = steps.some(
      (step) => step.toolKind === 'other' && tookEffect(step) && REMOTE_WRITE_TOOL_REGEX.test(step.tool),
    );
    return (
      usedTool ||
      wroteToService ||
      deletesRequestedFile(steps, request) ||
      steps.some(changesFilesOrSystem) ||
      (!addsNote && kept.some((tracked) => !isIncidentalEdit(tracked, request)))
    );
  }
  const fitsInReply =
    wants === 'text' && WRITING_REQUEST_REGEX.test(request) && !/\.\w{2,4}\b|readme|changelog/i.test(request);
  return wants === null || fitsInReply || kept.length > 0 || steps.some(isStateChangingStep);
}

/** For an unattended task that changed no code, detects requested work that the log does not show. */
export function detectMissingWork(task: Task, history: CodeHistory): Conclusion | null {
  const { steps, intent, reply } = task;
  const request = parseRequest(intent?.text ?? '');
  const { wants, isConditional } = request;
  const chore = wants === 'answer' ? undefined : findFailedChoreStep(steps);
  if (chore)
    return makeConclusion('not_done', chore, (at) => `The command at ${at} did not work, so the job was not done.`);
  if (wants === 'answer' || history.kept.some(({ edit }) => edit.kind !== 'text')) return null;
  const edits = steps.filter((step) => step.toolKind === 'edit');
  const hasWritten = history.kept.length > 0 || edits.some(tookEffect);
  const refused = edits.at(-1);
  if (refused && !hasWritten)
    return makeConclusion('not_done', refused, (at) => `Its edit at ${at} did not go through, and it changed nothing.`);

  const replyText = reply?.text ?? '';
  const foundNothingWrong = isConditional && steps.length > 0 && !steps.some(hasFailedCheck);
  const saysNotDone =
    !hasWritten && (declinesWork(replyText) || (proposesWork(replyText) && !steps.some(isStateChangingStep)));
  const wasDoneEarlier = /\balready\b/i.test(replyText) && task.earlierSteps.some(changesCode);
  if (!saysNotDone && (foundNothingWrong || wasDoneEarlier || isRequestFulfilled(request, task, history))) return null;
  const missing =
    wants === 'change' || wants === 'text' ? 'making the change that was asked for' : 'doing what was asked';
  return makeConclusion('not_done', reply ?? steps.at(-1) ?? intent, (at) => `It ended at ${at} without ${missing}.`);
}
