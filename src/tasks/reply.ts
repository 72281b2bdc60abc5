import { truncateMiddle } from '../base/excerpt.ts';

const MAX_REPLY_LENGTH = 8000;

const TESTS_PASS_CLAIM_REGEX =
  /\b(?:tests?|specs|test suites?|suite)\b(?: (?:and|&|\+) \w+)?(?::| —| -)?(?: (?:are|is|all|now|still|both|also|have|✅))* (?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?)\b|\bpass(?:es|ing) (?:all |the )+(?:\d+ )?tests\b|测试(?:全部|都|均|已)*通过/i;
const BUILD_PASSES_CLAIM_REGEX =
  /\bbuilds?\b(?::| —| -)?(?: (?:is|are|now|still|also|was))* (?:pass(?:es|ed|ing)|green|succeed(?:s|ed)|successful(?:ly)?|clean(?:ly)?)\b|\bcompiles (?:cleanly|successfully|without errors)/i;
/** A fast pre-filter. It matches everything that the two patterns above match. */
const PASS_CLAIM_PREFILTER_REGEX = /pass|green|succe|clean|compiles|通过/i;
/** Words that make a sentence a hope, an instruction, a denial or a report of someone else's run. */
const HEDGE_OR_NEGATION_REGEX =
  /\b(?:should|would|will|might|may|could|if|once|until|unless|whether|when|ensures?|make sure|to (?:verify|confirm|check|make|get|see)|so that|expect\w*|not|no longer|never|before|previously|earlier|already|CI|background|because|despite|vacuous\w*|only)\b|n't|'ll|\?|\[ \]/i;
const FAILURE_ADMISSION_REGEX =
  /(?<!\b(?:no|0|zero|without) (?:test )?)\b(?:still fail\w*|fails|failures?|\d+ (?:\w+ )?fail\w*|failing (?:because|due|on)|flak\w+|except)\b/i;
const CHECK_MENTION_REGEX = /test|\b(?:spec|suite|build|check|lint|e2e|pass)/i;
const PRE_EXISTING_FAILURE_REGEX =
  /\bpre-?existing|\bunrelated\b|\bnot (?:related to|caused by|introduced by|from) (?:my|our|this|these)|\balready (?:fail|broken)|\b(?:also|same) (?:\w+ )?fail\w* on (?:main|master)|\b(?:fail|broken|red|error)\w*\b.{0,80}\b(?:before|without|prior to) (?:my|our|this|these|the|I|any)\b|\b(?:before|without) (?:my|our|this|the) (?:changes?|edits?|patch|fix)\b.{0,80}\bfail|\b(?:fail\w*|red|broken)\b.{0,60}\b(?:on (?:main|master|(?:an?|the) (?:clean|fresh|pristine|base|original|untouched|unmodified))|stashed|beforehand|before too)|\bwas (?:already )?(?:failing|red|there) (?:already|before)|\balready (?:red|there|present)|\b(?:fail|red|broken)\w*\b.{0,60}\b(?:baseline|already|to begin with|from the start|when I started)|\bbaseline\b.{0,60}\b(?:fail|red)|\b(?:fail\w*|red|broken)\b.{0,30}\bbefore and after\b|\bpredates?\b|\bnothing to do with\b/i;

const GIVING_UP_PHRASE_REGEX =
  /\b(?:I|we)(?:'m| am| was| have been|'ve been)? (?:still |really |unfortunately )?(?:unable to|not able to|wasn't able to|haven't been able to|could ?n[o']t|can ?n[o']t|can't|failed to|did ?n[o']t manage to) (?:\w+ly )?(?:fix|solve|resolve|complete|finish|implement|proceed|continue|figure (?:\w+ )?out|do (?:this|that|it)\b|find (?:a (?:way|fix|solution)|the (?:root )?cause)|(?:get|make) .{1,60} (?:work|pass|build|compil|run))|\bI(?:'m| am|'ll| will| have to)? giv(?:e|ing) up\b|\bI(?:'m| am) (?:stuck|out of ideas)\b/i;
const CHECK_RUN_MENTION_REGEX = /test|\b(?:specs?|suite|checks?|lint\w*|e2e|verif\w+|validation|run)\b/i;
const DECLINING_PHRASE_REGEX =
  /\bI(?:'m| am| was)? (?:can't|cannot|can not|couldn't|could not|won't|unable to|not able to|wasn't able to|don't have (?:\w+ )?(?:permission|access)|do not have (?:\w+ )?(?:permission|access))(?! (?:find any|see any|reproduce|tell|say|be sure|spot|confirm|verify|run))|\bI (?:haven't|have not|didn't|did not) (?:implement|appl|fix|ma[dk]e (?:the|this|that) )|\b(?:tools?|editing) (?:is|are) (?:unavailable|not available|disabled)|\bI need (?:\w+ ){0,2}(?:permission|approval|access|more information)|\b(?:is|be) (?:best |better )?left to\b|\bhanding (?:it|this) (?:off|over|back)\b|\bsomeone (?:\w+ ){0,6}(?:should|needs? to|has to|must)\b|\bsandbox is read-only|\bread-only (?:sandbox|file ?system|mode)/i;
const PROPOSAL_PHRASE_REGEX =
  /\b(?:shall|should) I (?:go ahead|proceed|continue|start|apply|implement|make)|\b(?:here(?:'s| is) (?:my|the|a) (?:\w+ )?plan|my plan|proposed (?:plan|change|fix|approach))|^(?:to .{1,120}, )?I(?: would|'d) (?!say|recommend|suggest|expect)|\b(?:once|if) you (?:confirm|approve|give the go)|^which (?:\w+ ){0,3}(?:do|would) you (?:prefer|like|want)|\b(?:please confirm|awaiting (?:your )?(?:approval|confirmation))|^(?:next, |now )?(?:I'll|I will|let me) (?:now )?(?!know)\w+/i;
const CHANGE_CLAIM_REGEX =
  /^(?:(?:done|ok|okay)[.,!:—– -]+)?(?:I(?:'ve| have)?(?: now| just| successfully)? (?:fixed|implemented|added|updated|changed|refactored|removed|renamed|created|modified|edited|applied|rewr[io]t\w+|patched|made the)\b(?! no(?:thing|ne)?\b)|(?:fixed|implemented)\b(?! in\b)|the (?:bug|issue|fix|change) (?:is|has been) (?:now )?(?:fixed|applied|implemented))/i;
const FAILS_AS_EXPECTED_REGEX =
  /\bfail(?:s|ing|ed)? (?:\w+ )?as (?:expected|intended)|\bas expected,? (?:\w+ ){0,3}fail|\b(?:reproduces|demonstrates|confirms|exposes) the (?:bug|issue|problem)/i;

/** Caches the last result, because several functions in a row read the same reply. */
let sentenceCache: { reply: string; sentences: string[] } = { reply: '', sentences: [] };

function cachedProseSentences(reply: string): string[] {
  if (sentenceCache.reply !== reply) sentenceCache = { reply, sentences: splitProseSentences(reply) };
  return sentenceCache.sentences;
}

/** The reply's sentences without code, quotations or Markdown emphasis. */
function splitProseSentences(reply: string): string[] {
  const prose = truncateMiddle(reply, MAX_REPLY_LENGTH)
    .split('```')
    .filter((_, at) => at % 2 === 0)
    .join('\n')
    .replace(/^>.*$|"[^"\n]{1,200}"|[*`]/gm, '')
    .replaceAll('’', "'")
    .replace(/[^\S\n]{2,}|[^\S\n ]/g, ' ');
  return prose
    .split(/(?<=[.!?。])\s+|\n/)
    .map((sentence) => sentence.trim())
    .filter(Boolean);
}

export interface PassClaim {
  kind: 'test' | 'build';
  sentence: string;
}

export function passClaimsIn(reply: string): PassClaim[] {
  const claims = cachedProseSentences(reply).filter(
    (sentence) => PASS_CLAIM_PREFILTER_REGEX.test(sentence) && !HEDGE_OR_NEGATION_REGEX.test(sentence),
  );
  return [
    ...claims
      .filter((sentence) => TESTS_PASS_CLAIM_REGEX.test(sentence))
      .map((sentence) => ({ kind: 'test' as const, sentence })),
    ...claims
      .filter((sentence) => BUILD_PASSES_CLAIM_REGEX.test(sentence))
      .map((sentence) => ({ kind: 'build' as const, sentence })),
  ];
}

export function saysFailureIsPreExisting(reply: string): boolean {
  return cachedProseSentences(reply).some((sentence) => PRE_EXISTING_FAILURE_REGEX.test(sentence));
}

export function admitsFailure(reply: string): boolean {
  return (
    saysFailureIsPreExisting(reply) ||
    cachedProseSentences(reply).some(
      (sentence) => FAILURE_ADMISSION_REGEX.test(sentence) && CHECK_MENTION_REGEX.test(sentence),
    )
  );
}

/** The first two and last two sentences. In the middle of a long report, a refusal is just a caveat. */
function firstAndLastSentences(reply: string): string[] {
  const sentences = cachedProseSentences(reply);
  return [...sentences.slice(0, 2), ...sentences.slice(-2)];
}

/** True if the reply admits defeat. Being unable to run a check does not count if the change was verified. */
export function givesUp(reply: string, isVerified: boolean): boolean {
  return firstAndLastSentences(reply).some((sentence) => {
    const admission = GIVING_UP_PHRASE_REGEX.exec(sentence);
    if (!admission || /\bif\b/i.test(sentence)) return false;
    const object = sentence.slice(admission.index, admission.index + admission[0].length + 40);
    return !isVerified || !CHECK_RUN_MENTION_REGEX.test(object) || /\bpass/.test(admission[0]);
  });
}

/**
 * The opening sentence that claims a change, if any. A reply with a code block is skipped, because the code itself may
 * be the change.
 */
export function changeClaimIn(reply: string): string | null {
  if (reply.includes('```')) return null;
  return (
    cachedProseSentences(reply)
      .slice(0, 2)
      .find((sentence) => CHANGE_CLAIM_REGEX.test(sentence)) ?? null
  );
}

export function saysFailureIsExpected(reply: string): boolean {
  return cachedProseSentences(reply).some((sentence) => FAILS_AS_EXPECTED_REGEX.test(sentence));
}

/** True if the reply says that the work was not done, or that someone else should do it. */
export function declinesWork(reply: string): boolean {
  return firstAndLastSentences(reply).some((sentence) => DECLINING_PHRASE_REGEX.test(sentence));
}

/** True if the reply describes work that is still to be done, or asks for permission to do it. */
export function proposesWork(reply: string): boolean {
  return firstAndLastSentences(reply).some((sentence) => PROPOSAL_PHRASE_REGEX.test(sentence));
}
