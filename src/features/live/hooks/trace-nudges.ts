import type { Antipattern, RuleOptions } from '../../../antipatterns/antipattern.ts';
import { ruleOptions } from '../../../antipatterns/detect.ts';
import { retryLoop } from '../../../antipatterns/retry-loop.ts';
import { unverifiedSuccessClaim } from '../../../antipatterns/unverified-success-claim.ts';
import { digest } from '../../../base/digest.ts';
import type { JsonObject } from '../../../base/json.ts';
import { readUnvalidatedAntipatterns } from '../../../config/unvalidated.ts';
import { callRecords, readLatest, readTail, replyRecord } from '../../../sources/claude-code/latest.ts';
import { changesCode } from '../../../tasks/changes.ts';
import { stepOrCheckFailed } from '../../../tasks/checks.ts';
import { passClaimsIn } from '../../../tasks/reply.ts';
import { splitIntoTasks } from '../../../tasks/split.ts';
import type { Task } from '../../../tasks/task.ts';
import { claimNudge, countFailedTries, type Nudge, retryNudge } from '../compute/nudges.ts';
import type { HookContext } from './context.ts';
import { streakFile } from './streak.ts';

const EMPTY = Buffer.alloc(0);
/** How much of the end of the transcript to read. A hook has no time for more. */
const TAIL_BYTES = { initial: 48 << 10, max: 384 << 10 };
const MAX_STREAK = 50;

/** There is no classifier here, so every prompt starts a task. Shorter tasks produce no extra findings. */
function lastTask(tail: Buffer, hookRecords: JsonObject[], { payload }: HookContext): Task | undefined {
  return splitIntoTasks(readLatest(tail, hookRecords, payload.cwd), new Map()).at(-1);
}

function transcriptTail(bytes: number, { payload: { transcript, subAgent } }: HookContext): Buffer {
  return transcript === null || subAgent !== null ? EMPTY : readTail(transcript, bytes);
}

/** Only steps since the last prompt or code edit matter for a loop or a claim, so try a short tail first. */
function runningTask(hookRecords: JsonObject[], context: HookContext): Task | undefined {
  const task = lastTask(transcriptTail(TAIL_BYTES.initial, context), hookRecords, context);
  if (task?.intent || task?.steps.some(changesCode)) return task;
  return lastTask(transcriptTail(TAIL_BYTES.max, context), hookRecords, context);
}

function optionsOf<Options extends RuleOptions>(
  rule: Antipattern<Options>,
  { env, payload }: HookContext,
): Options | null {
  return ruleOptions(rule, readUnvalidatedAntipatterns(env, payload.cwd));
}

export function nudgesAfterCall(context: HookContext): Nudge[] {
  const { call } = context.payload;
  const streak = streakFile(context);
  const step = call && lastTask(EMPTY, callRecords(call), context)?.steps[0];
  if (!step) {
    streak.remove();
    return [];
  }
  const [before, signature, failed] = [streak.read(), digest(step.signature), stepOrCheckFailed(step)];
  const earlier = failed && before.failed && before.call === signature ? (before.ids ?? []) : [];
  const ids = [...new Set([...earlier, ...(call.id === null ? [] : [call.id])])].slice(-MAX_STREAK);
  streak.write({ call: signature, ids, failed, isCheck: step.checks.length > 0 });
  const options = failed && optionsOf(retryLoop, context);
  if (!options) return [];

  const hookRecords = ids.flatMap((id) => callRecords({ ...call, id }));
  const task = runningTask(hookRecords, context);
  const tries = task ? countFailedTries(task, step) : 0;
  return tries > options.limit ? [retryNudge(step, tries)] : [];
}

export function nudgesAfterReply(context: HookContext): Nudge[] {
  const { reply, isStopHookActive } = context.payload;
  const { ids = [], isCheck } = streakFile(context).read();
  streakFile(context).remove();
  // A nudge here makes the agent continue, so a second nudge could cause an endless loop.
  if (isStopHookActive || (reply !== null && passClaimsIn(reply).length === 0)) return [];
  // The check that supports the claim may not have been written to the transcript yet.
  if (isCheck && !ids.slice(-1).every((id) => transcriptTail(TAIL_BYTES.max, context).includes(id))) return [];
  const task = runningTask(reply === null ? [] : [replyRecord(reply)], context);
  const nudge = task && claimNudge(task);
  return nudge && optionsOf(unverifiedSuccessClaim, context) ? [nudge] : [];
}
