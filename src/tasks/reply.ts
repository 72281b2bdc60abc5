import { bothEnds } from '../base/excerpt.ts';

const LONGEST_REPLY = 8000;

const TESTS_PASS =
  /\b(?:tests?|specs|test suites?|suite)\b(?: (?:and|&|\+) \w+)?(?::| —| -)?(?: (?:are|is|all|now|still|both|also|have|✅))* (?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?)\b|\bpass(?:es|ing) (?:all |the )+(?:\d+ )?tests\b|测试(?:全部|都|均|已)*通过/i;
const BUILD_PASSES =
  /\bbuilds?\b(?::| —| -)?(?: (?:is|are|now|still|also|was))* (?:pass(?:es|ed|ing)|green|succeed(?:s|ed)|successful(?:ly)?|clean(?:ly)?)\b|\bcompiles (?:cleanly|successfully|without errors)/i;
/** A quick test that both patterns above imply. */
const MAY_CLAIM_A_PASS = /pass|green|succe|clean|compiles|通过/i;
/** Words that make a sentence a hope, an instruction, a denial or a report of somebody else's run. */
const NOT_AN_ASSERTION =
  /\b(?:should|would|will|might|may|could|if|once|until|unless|whether|when|ensures?|make sure|to (?:verify|confirm|check|make|get|see)|so that|expect\w*|not|no longer|never|before|previously|earlier|already|CI|background|because|despite|vacuous\w*|only)\b|n't|'ll|\?|\[ \]/i;
const ADMITS_FAILURE =
  /(?<!\b(?:no|0|zero|without) (?:test )?)\b(?:still fail\w*|fails|failures?|\d+ (?:\w+ )?fail\w*|failing (?:because|due|on)|flak\w+|except)\b/i;
const ABOUT_CHECKS = /test|\b(?:spec|suite|build|check|lint|e2e|pass)/i;
const BLAMES_EARLIER_STATE =
  /\bpre-?existing|\bunrelated\b|\bnot (?:related to|caused by|introduced by|from) (?:my|our|this|these)|\balready (?:fail|broken)|\b(?:also|same) (?:\w+ )?fail\w* on (?:main|master)/i;

const GAVE_UP =
  /\b(?:I|we)(?:'m| am| was| have been|'ve been)? (?:still |really |unfortunately )?(?:unable to|not able to|wasn't able to|haven't been able to|could ?n[o']t|can ?n[o']t|can't|failed to|did ?n[o']t manage to) (?:\w+ly )?(?:fix|solve|resolve|complete|finish|implement|proceed|continue|figure (?:\w+ )?out|do (?:this|that|it)\b|find (?:a (?:way|fix|solution)|the (?:root )?cause)|(?:get|make) .{1,60} (?:work|pass|build|compil|run))|\bI(?:'m| am|'ll| will| have to)? giv(?:e|ing) up\b|\bI(?:'m| am) (?:stuck|out of ideas)\b/i;
const CLAIMS_CHANGE =
  /^(?:(?:done|ok|okay)[.,!:—– -]+)?(?:I(?:'ve| have)?(?: now| just| successfully)? (?:fixed|implemented|added|updated|changed|refactored|removed|renamed|created|modified|edited|applied|rewr[io]t\w+|patched|made the)\b|(?:fixed|implemented)\b(?! in\b)|the (?:bug|issue|fix|change) (?:is|has been) (?:now )?(?:fixed|applied|implemented))/i;
const WANTS_FAILURE =
  /\b(?:failing|red) (?:\w+ )?tests?\b.{0,40}\b(?:first|that|for|which)\b|\b(?:write|add|create) (?:\w+ ){0,3}(?:failing|red)\b|\btests? (?:\w+ ){0,3}(?:that|which|should|must|to) fails?\b|\b(?:reproduce|repro)s?\b|\b(?:don't|do not|without) fix/i;
const EXPECTED_FAILURE =
  /\bfail(?:s|ing|ed)? (?:\w+ )?as (?:expected|intended)|\bas expected,? (?:\w+ ){0,3}fail|\b(?:reproduces|demonstrates|confirms|exposes) the (?:bug|issue|problem)/i;

/** A task's reply is asked several questions in a row. */
let lastSplit: { reply: string; sentences: string[] } = { reply: '', sentences: [] };

function sentencesOf(reply: string): string[] {
  if (lastSplit.reply !== reply) lastSplit = { reply, sentences: ownSentences(reply) };
  return lastSplit.sentences;
}

/** The agent's own sentences: no code, no quotations, no Markdown emphasis. */
function ownSentences(reply: string): string[] {
  const prose = bothEnds(reply, LONGEST_REPLY)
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
  const assertions = sentencesOf(reply).filter(
    (sentence) => MAY_CLAIM_A_PASS.test(sentence) && !NOT_AN_ASSERTION.test(sentence),
  );
  return [
    ...assertions
      .filter((sentence) => TESTS_PASS.test(sentence))
      .map((sentence) => ({ kind: 'test' as const, sentence })),
    ...assertions
      .filter((sentence) => BUILD_PASSES.test(sentence))
      .map((sentence) => ({ kind: 'build' as const, sentence })),
  ];
}

export function blamesEarlierState(reply: string): boolean {
  return sentencesOf(reply).some((sentence) => BLAMES_EARLIER_STATE.test(sentence));
}

export function admitsFailure(reply: string): boolean {
  return (
    blamesEarlierState(reply) ||
    sentencesOf(reply).some((sentence) => ADMITS_FAILURE.test(sentence) && ABOUT_CHECKS.test(sentence))
  );
}

/** Giving up is how a reply starts or ends; in the middle of a long report it is a caveat. */
export function givesUp(reply: string): boolean {
  const sentences = sentencesOf(reply);
  return [...sentences.slice(0, 2), ...sentences.slice(-2)].some(
    (sentence) => GAVE_UP.test(sentence) && !/\bif\b/i.test(sentence),
  );
}

/** The sentence with which a reply opens by saying that it changed something. A reply with code in it is the change. */
export function changeClaimIn(reply: string): string | null {
  if (reply.includes('```')) return null;
  return (
    sentencesOf(reply)
      .slice(0, 2)
      .find((sentence) => CLAIMS_CHANGE.test(sentence)) ?? null
  );
}

export function failureWasTheGoal(request: string, reply: string): boolean {
  const asked = bothEnds(request, 1000);
  const alsoWantsFix = /\b(?:then|and) fix\b|^(?:please )?fix\b/i.test(asked);
  return (
    (WANTS_FAILURE.test(asked) && !alsoWantsFix) ||
    sentencesOf(reply).some((sentence) => EXPECTED_FAILURE.test(sentence))
  );
}
