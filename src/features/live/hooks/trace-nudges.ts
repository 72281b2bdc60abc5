import type { Antipattern, RuleOptions } from '../../../antipatterns/antipattern.ts';
import { resolveRuleOptions } from '../../../antipatterns/detect.ts';
import { retryLoop } from '../../../antipatterns/retry-loop.ts';
import { unverifiedSuccessClaim } from '../../../antipatterns/unverified-success-claim.ts';
import { digest } from '../../../base/digest.ts';
import type { JsonObject } from '../../../base/json.ts';
import { readUnvalidatedAntipatterns } from '../../../config/unvalidated.ts';
import {
  buildReplyRecord,
  buildToolCallRecords,
  parseTailWithHookRecords,
  readTail,
} from '../../../sources/claude-code/latest.ts';
import { changesCode } from '../../../tasks/changes.ts';
import { stepOrCheckFailed } from '../../../tasks/checks.ts';
import { passClaimsIn } from '../../../tasks/reply.ts';
import type { Task } from '../../../tasks/task.ts';
import { isAnswered, joinTurns, splitIntoTurns } from '../../../tasks/turns.ts';
import { countFailedTries, type Nudge, retryNudge, unbackedClaimNudge } from '../compute/nudges.ts';
import type { HookContext } from './context.ts';
import { streakFile } from './streak.ts';

const EMPTY_BUFFER = Buffer.alloc(0);
/** How much of the end of the transcript to read. A hook has no time for more. */
const TAIL_BYTES = { initial: 48 << 10, max: 384 << 10 };
const MAX_STREAK_CALLS = 50;

/** The last request in the log's tail, with what was typed during it. A shorter task adds no extra findings. */
function parseLastTask(tail: Buffer, hookRecords: JsonObject[], { payload }: HookContext): Task | undefined {
  const turns = splitIntoTurns(parseTailWithHookRecords(tail, hookRecords, payload.cwd), new Map());
  const end = turns.findLastIndex(isAnswered);
  const start = turns.findLastIndex(({ intent }, at) => at === 0 || (at <= end && intent?.origin !== 'aside'));
  return end < 0 ? undefined : joinTurns(turns.slice(start, end + 1));
}

function readTranscriptTail(bytes: number, { payload: { transcript, subAgent } }: HookContext): Buffer {
  return transcript === null || subAgent !== null ? EMPTY_BUFFER : readTail(transcript, bytes);
}

/** The task in progress. Only steps since the last prompt or code edit matter, so try a short tail first. */
function readRunningTask(hookRecords: JsonObject[], context: HookContext): Task | undefined {
  const task = parseLastTask(readTranscriptTail(TAIL_BYTES.initial, context), hookRecords, context);
  if (task?.intent || task?.steps.some(changesCode)) return task;
  return parseLastTask(readTranscriptTail(TAIL_BYTES.max, context), hookRecords, context);
}

function loadAntipatternOptions<Options extends RuleOptions>(
  rule: Antipattern<Options>,
  { env, payload }: HookContext,
): Options | null {
  return resolveRuleOptions(rule, readUnvalidatedAntipatterns(env, payload.cwd));
}

export function nudgesAfterCall(context: HookContext): Nudge[] {
  const { call } = context.payload;
  const streak = streakFile(context);
  const step = call && parseLastTask(EMPTY_BUFFER, buildToolCallRecords(call), context)?.steps[0];
  if (!step) {
    streak.remove();
    return [];
  }
  const [before, signature, failed] = [streak.read(), digest(step.signature), stepOrCheckFailed(step)];
  const earlier = failed && before.failed && before.call === signature ? (before.ids ?? []) : [];
  const ids = [...new Set([...earlier, ...(call.id === null ? [] : [call.id])])].slice(-MAX_STREAK_CALLS);
  streak.write({ call: signature, ids, failed, isCheck: step.checks.length > 0 });
  const options = failed && loadAntipatternOptions(retryLoop, context);
  if (!options) return [];

  const hookRecords = ids.flatMap((id) => buildToolCallRecords({ ...call, id }));
  const task = readRunningTask(hookRecords, context);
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
  if (isCheck && !ids.slice(-1).every((id) => readTranscriptTail(TAIL_BYTES.max, context).includes(id))) return [];
  const task = readRunningTask(reply === null ? [] : [buildReplyRecord(reply)], context);
  const nudge = task && unbackedClaimNudge(task);
  return nudge && loadAntipatternOptions(unverifiedSuccessClaim, context) ? [nudge] : [];
}
