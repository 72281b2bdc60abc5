import { head } from '../base/excerpt.ts';
import type { Invocation } from '../session/invocation.ts';
import { tookEffect } from '../session/session.ts';
import type { Task } from './task.ts';

export const CATEGORIES = ['code', 'research', 'content', 'cleanup'] as const;
export type Category = (typeof CATEGORIES)[number];

/** A request says what it is for at its start. Further on, a plan mentions every kind of work. */
const OPENING_LENGTH = 200;
const ASKS_FOR_CLEANUP =
  /\b(?:refactor\w*|clean(?:ing)? ?-?up|tidy|simplify|renam(?:e|ing)|reformat|reorgani[sz]e|dedup\w*|dead code|unused|lint(?:er|ing)?|bump|(?:update|upgrade) (?:the |all )?dep\w+|merge conflicts?|rebase)\b/i;
const ASKS_FOR_FEATURE = /\b(?:add|implement|build|create|support|fix(?! (?:\S+ ){0,3}(?:lint|merge|conflict)))\b/i;
const ASKS_FOR_TEXT = /^\W*(?:please )?(?:write|draft|compose|translate|reword|rewrite|proofread)\b/i;
const GIT_CHORE = /^(?:commit|push|merge|rebase|cherry-pick|revert|rm|mv|clean|tag)$/;
/** Steps beside a chore that still make it the task, and no aside to some reading. */
const MAX_STEPS_PER_CHORE = 8;

function isChore({ program, args }: Invocation): boolean {
  if (program === 'git') return GIT_CHORE.test(args[0] ?? '');
  return program === 'gh'
    ? /^pr (?:create|merge|close)$/.test(args.slice(0, 2).join(' '))
    : /^(?:rm|mv)$/.test(program);
}

function asksForCleanup(request: string): boolean {
  const [cleanup, feature] = [request.search(ASKS_FOR_CLEANUP), request.search(ASKS_FOR_FEATURE)];
  return cleanup >= 0 && (feature < 0 || cleanup < feature);
}

/** What kind of work the trace shows. Null where the log may have left the work out. */
export function categoryOf({ intent, steps, recordsSteps }: Task): Category | null {
  const request = head(intent?.text ?? '', OPENING_LENGTH);
  const changes = steps.flatMap((step) => step.changes);
  if (changes.length > 0) {
    const texts = changes.filter(({ kind }) => kind === 'text').length;
    // Code comes with its docs far more often than a text comes with code.
    if (texts > 3 * (changes.length - texts)) return 'content';
    return asksForCleanup(request) ? 'cleanup' : 'code';
  }
  if (!recordsSteps || steps.some((step) => step.lacksSubAgentLog)) return null;
  const chores = steps.filter((step) => tookEffect(step) && step.invocations.some(isChore)).length;
  if (chores > 0 && steps.length <= MAX_STEPS_PER_CHORE * chores) return 'cleanup';
  return ASKS_FOR_TEXT.test(request) ? 'content' : 'research';
}
