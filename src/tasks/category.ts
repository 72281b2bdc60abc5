import { firstChars } from '../base/excerpt.ts';
import type { Invocation } from '../session/invocation.ts';
import { tookEffect } from '../session/session.ts';
import type { Task } from './task.ts';

export const CATEGORIES = ['code', 'research', 'content', 'cleanup'] as const;
export type Category = (typeof CATEGORIES)[number];

/** Only the start of a request states its purpose. Later on, a plan can mention every kind of work. */
const REQUEST_OPENING_LENGTH = 200;
const CLEANUP_REQUEST_REGEX =
  /\b(?:refactor\w*|clean(?:ing)? ?-?up|tidy|simplify|renam(?:e|ing)|reformat|reorgani[sz]e|dedup\w*|dead code|unused|lint(?:er|ing)?|bump|(?:update|upgrade) (?:the |all )?dep\w+|merge conflicts?|rebase)\b/i;
const FEATURE_OR_FIX_VERB_REGEX =
  /\b(?:add|implement|build|create|support|fix(?! (?:\S+ ){0,3}(?:lint|merge|conflict)))\b/i;
const WRITING_REQUEST_REGEX = /^\W*(?:please )?(?:write|draft|compose|translate|reword|rewrite|proofread)\b/i;
const GIT_CHORE_SUBCOMMAND_REGEX = /^(?:commit|push|merge|rebase|cherry-pick|revert|rm|mv|clean|tag)$/;
/** With more steps per chore than this, the chore is incidental and the task is not a cleanup. */
const MAX_STEPS_PER_CHORE = 8;

function isGitOrFileChore({ program, args }: Invocation): boolean {
  if (program === 'git') return GIT_CHORE_SUBCOMMAND_REGEX.test(args[0] ?? '');
  return program === 'gh'
    ? /^pr (?:create|merge|close)$/.test(args.slice(0, 2).join(' '))
    : /^(?:rm|mv)$/.test(program);
}

function asksForCleanup(request: string): boolean {
  const [cleanup, feature] = [request.search(CLEANUP_REQUEST_REGEX), request.search(FEATURE_OR_FIX_VERB_REGEX)];
  return cleanup >= 0 && (feature < 0 || cleanup < feature);
}

/** Infers the kind of work from the changes and the request. Returns null if the log may not show the work. */
export function categoriseTask({ intent, steps, recordsSteps }: Task): Category | null {
  const request = firstChars(intent?.text ?? '', REQUEST_OPENING_LENGTH);
  const changes = steps.flatMap((step) => step.changes);
  if (changes.length > 0) {
    const texts = changes.filter(({ kind }) => kind === 'text').length;
    // Code changes often include docs, but writing tasks rarely include code, so text must dominate.
    if (texts > 3 * (changes.length - texts)) return 'content';
    return asksForCleanup(request) ? 'cleanup' : 'code';
  }
  if (!recordsSteps || steps.some((step) => step.lacksSubAgentLog)) return null;
  const chores = steps.filter((step) => tookEffect(step) && step.invocations.some(isGitOrFileChore)).length;
  if (chores > 0 && steps.length <= MAX_STEPS_PER_CHORE * chores) return 'cleanup';
  return WRITING_REQUEST_REGEX.test(request) ? 'content' : 'research';
}
