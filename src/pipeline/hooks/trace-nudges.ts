import type { Antipattern, RuleOptions } from '../../antipatterns/antipattern.ts';
import { ruleOptions } from '../../antipatterns/detect.ts';
import { retryLoop } from '../../antipatterns/retry-loop.ts';
import { unverifiedSuccessClaim } from '../../antipatterns/unverified-success-claim.ts';
import { digest } from '../../base/digest.ts';
import type { JsonObject } from '../../base/json.ts';
import { claimNudge, failedTries, type Nudge, retryNudge } from '../../live/nudges.ts';
import { callRecords, latestBytes, readLatest, replyRecord } from '../../sources/claude-code/latest.ts';
import { wentWrong } from '../../tasks/checks.ts';
import { passClaimsIn } from '../../tasks/reply.ts';
import { splitIntoTasks } from '../../tasks/split.ts';
import type { Task } from '../../tasks/task.ts';
import type { HookContext } from './context.ts';
import { streakOf } from './streak.ts';

const NOTHING = Buffer.alloc(0);
const LONGEST_STREAK = 50;

/** With no classifier at hand, each prompt opens a task. That finds nothing that a longer task would not. */
function runningTask(written: Buffer, told: JsonObject[], { payload }: HookContext): Task | undefined {
  return splitIntoTasks(readLatest(written, told, payload.cwd), new Map()).at(-1);
}

function writtenSoFar({ payload: { transcript, subAgent } }: HookContext): Buffer {
  return transcript === null || subAgent !== null ? NOTHING : latestBytes(transcript);
}

/** Checking the settings takes as long as all the rest, and so comes last. */
async function optionsOf<Options extends RuleOptions>(
  rule: Antipattern<Options>,
  { env, payload }: HookContext,
): Promise<Options | null> {
  const { loadSettings } = await import('../../config/settings.ts');
  return ruleOptions(rule, loadSettings({}, env, payload.cwd));
}

export async function afterCall(context: HookContext): Promise<Nudge[]> {
  const { call } = context.payload;
  const streak = streakOf(context);
  const step = call && runningTask(NOTHING, callRecords(call), context)?.steps[0];
  if (!step) {
    streak.remove();
    return [];
  }
  const [before, signature, failed] = [streak.read(), digest(step.signature), wentWrong(step)];
  const earlier = failed && before.failed && before.call === signature ? (before.ids ?? []) : [];
  const ids = [...new Set([...earlier, ...(call.id === null ? [] : [call.id])])].slice(-LONGEST_STREAK);
  streak.write({ call: signature, ids, failed, isCheck: step.checks.length > 0 });
  if (!failed) return [];

  const told = ids.flatMap((id) => callRecords({ ...call, id }));
  const task = runningTask(writtenSoFar(context), told, context);
  const tries = task ? failedTries(task, step) : 0;
  const options = tries > 1 ? await optionsOf(retryLoop, context) : null;
  return options && tries > options.limit ? [retryNudge(step, tries)] : [];
}

export async function afterReply(context: HookContext): Promise<Nudge[]> {
  const { reply, isKeptGoing } = context.payload;
  const { ids = [], isCheck } = streakOf(context).read();
  streakOf(context).remove();
  // A note at this point makes the agent go on, so a second one could go round for ever.
  if (isKeptGoing || (reply !== null && passClaimsIn(reply).length === 0)) return [];
  const written = writtenSoFar(context);
  // The run that backs the claim may be the very one that the transcript still lacks.
  if (isCheck && !ids.every((id) => written.includes(id))) return [];
  const task = runningTask(written, reply === null ? [] : [replyRecord(reply)], context);
  const nudge = task && claimNudge(task);
  return nudge && (await optionsOf(unverifiedSuccessClaim, context)) ? [nudge] : [];
}
