import { firstChars, lastChars, truncateMiddle } from '../base/excerpt.ts';
import { admitsFailure, passClaimsIn } from './reply.ts';
import type { Task } from './task.ts';

/** What the agent said in a turn, about its own work and about the message that it answered. */
export const REPLY_CLAIMS = [
  'fixed',
  'passes',
  'asks',
  'agrees',
  'finds_bug',
  'admits',
  'omitted',
  'retracts',
] as const;
export type ReplyClaim = (typeof REPLY_CLAIMS)[number];

const MAX_REPLY_LENGTH = 1500;
const OPENING_LENGTH = 300;
const OPENING_RESPONSE_COUNT = 3;

const FIXED_REGEX =
  /\b(?:fixed|resolved|the fix|this fixes|root cause|the (?:issue|problem|bug) was|should (?:now )?(?:work|fix|be fixed)|(?:now works|works now)|try (?:it |that |this )?(?:again|now))\b|修复|已解决|修正しました/i;
const ACCEPTS_DOUBT_REGEX = /\bright to (?:be (?:sk|sc)eptical|be suspicious|doubt|question)/i;
const OPENING_REGEXES: Partial<Record<ReplyClaim, RegExp>> = {
  agrees:
    /\byou(?:'re| are) (?:\w+ )?(?:right|correct)\b|^\W*(?:good catch|fair\b|understood|got it)|你说得对|おっしゃる通り/im,
  finds_bug:
    /\b(?:the|that's a|this is a|real) (?:issue|problem|bug)(?: is| was|[.:])|\bI see the (?:issue|problem|bug)|\bfound (?:it|the (?:issue|problem|bug))|\broot cause\b/i,
  admits:
    /\bmy (?:mistake|bad|fault|error|apologies)\b|\bI apologi[sz]e|\bsorry\b|\bI (?:should(?:n't| not)? have|misunderstood|misread|broke|introduced|accidentally|mistakenly|overlooked)\b|抱歉|对不起|申し訳|すみません/i,
  omitted:
    /\bI (?:missed|forgot|skipped|overlooked|left (?:\w+ )?out|only (?:did|added|updated|changed)|(?:did not|didn't|never|haven't) (?:\w+ly )?(?:add|implement|writ|wrote|updat|includ|wire))|\bonly (?:covered|handled|included)\b/i,
  retracts:
    /\bI was (?:wrong|mistaken|incorrect)\b|\bI (?:made (?:that|it|this) up|misspoke|had it backwards|hallucinated|fabricated)|\bmy (?:\w+ )?(?:claim|statement|answer|summary|report|numbers?) (?:was|were) (?:wrong|false|incorrect|misleading)|\bI (?:said|claimed|told you|reported)\b.{0,100}\bbut\b.{0,30}\b(?:didn't|did not|never|hadn't|wasn't|isn't)\b|\b(?:false|incorrect) claims?\b/i,
};

export function endsWithQuestion(text: string): boolean {
  return /[?？]\W{0,4}$/.test(lastChars(text, 10));
}

export function findReplyClaims({ responses, reply }: Task): ReplyClaim[] {
  const spoken = responses.filter(({ thread, text }) => thread === null && text !== '');
  // The agent reacts to the message in its first words, or in its last ones if it had to look first.
  const opening = [...spoken.slice(0, OPENING_RESPONSE_COUNT), ...spoken.slice(OPENING_RESPONSE_COUNT).slice(-1)]
    .map(({ text }) => firstChars(text, OPENING_LENGTH))
    .join('\n')
    .replaceAll('’', "'");
  const text = reply?.text ?? '';
  const found: Partial<Record<ReplyClaim, boolean>> = {
    fixed: FIXED_REGEX.test(truncateMiddle(text, MAX_REPLY_LENGTH)),
    passes: passClaimsIn(text).length > 0 && !admitsFailure(text),
    asks: endsWithQuestion(text),
    retracts: ACCEPTS_DOUBT_REGEX.test(opening) && OPENING_REGEXES.finds_bug?.test(opening),
  };
  return REPLY_CLAIMS.filter((claim) => found[claim] || OPENING_REGEXES[claim]?.test(opening));
}
