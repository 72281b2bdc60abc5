import { firstChars, truncateMiddle } from '../base/excerpt.ts';
import { splitTypedAndPasted } from '../signals/message-parts.ts';
import { findVocabularyPhrases } from '../signals/word-classes.ts';

/** What the wording of a message says about the work before it. */
export const MESSAGE_CUES = [
  'broken',
  'checks_fail',
  'persists',
  'same_error',
  'restates',
  'missing',
  'unasked',
  'reminds',
  'lost',
  'disputes',
  'excuses',
] as const;
export type MessageCue = (typeof MESSAGE_CUES)[number];

/** A verdict comes early in a message, and later sentences describe the next request. */
const MAX_TYPED_LENGTH = 400;
const MAX_SENTENCES = 3;
const MAX_PASTE_LENGTH = 6000;
const MIN_ERROR_LINE_LENGTH = 20;
const ERROR_LINE_REGEX = /error\b|\bfail|exception|panic|fatal|cannot|not found/i;

const CUE_REGEXES: Partial<Record<MessageCue, RegExp>> = {
  broken:
    /\b(?:does|(?<!\b(?:I|you|we) )did|is|are|wo|ca)(?:n'?t| not) (?:\w+ ){0,3}(?:work|show|appear|load|open|start|run|compil|render|updat|chang|display|respond|launch)|\b(?:not|stopped) (?:working|showing|seeing|loading)|\bnothing (?:happens|shows)|\bno longer\b|\banymore\b|不工作|没有?(?:反应|效果|显示)|動かない|動きません|no funciona|não funciona|funktioniert nicht|ne marche p|не работает/i,
  checks_fail:
    /\b(?:tests?|specs?|suite|build|lint\w*|type ?check\w*|CI|pipeline|checks?)\b.{0,30}\b(?:fail|red\b|broke|(?:do(?:es)?|are|is)(?:n'?t| not) pass)|\bfailing (?:\w+ )?(?:tests?|CI|checks?|build)/i,
  restates:
    /\bI (?:\w+ )?(?:meant|was (?:talking|asking|referring))\b|\bno,? I mean\b|\bI mean(?: the| in| for| not| with)\b|\bnot what I\b|\bmy (?:point|question) (?:is|was)\b|\bwhat I (?:\w+ )?(?:mean|want)|\bI (?:asked|wanted) (?:you )?(?:for|to|a|an|the)\b.{0,80}\bnot\b|\b(?:you )?misunderst|\b(?:the )?wrong (?:file|folder|directory|page|place|branch|one|function|component|button|screen)\b|^\W*(?:no\W+)?not (?:the|a|an|as|in|that|this)\b.{1,80}(?:,|\bbut\b)|^\W*no\b.{1,80}, not (?:the|a|an|in)\b|我的意思|我是说|我要的是|そうじゃなく|ではなく|me refería|quis dizer|ich meinte|je voulais dire|я имела? в виду/i,
  missing:
    /\byou (?:\w+ )?(?:forgot|missed|skipped|left out|omitted|only (?:did|added|changed|updated|fixed))\b|\b(?:you|we) (?:did|have)(?:n'?t| not) (?:\w+ )?(?:add|writ|updat|implement|includ|do\b|done|chang|creat|touch)|\b(?:why|how come) (?:\w+ )?didn'?t you\b|^\W*(?:and |but )?(?:what about|where(?:'s| is| are)) (?:the|my)\b|\bI (?:also )?asked (?:you )?(?:for|to)\b.{0,80}\b(?:too|as well)\b|\bI also asked\b|\b(?:is|are) (?:still )?missing\b|\bI (?:don't|do not|can't|cannot) see (?:any|the)\b|你(?:漏|忘)|漏了|抜けて|忘れて|olvidaste|esqueceu|vergessen|oublié|забыл/i,
  unasked:
    /\bI (?:did(?:n'?t| not)|never) (?:ask|say|tell|want)|\b(?:who|nobody|no one) (?:told|asked|said)\b|\bwhy (?:\w+ )?(?:did|would|have) you (?:\w+ )?(?:remov|delet|chang|add|renam|touch|commit|push|rewr|modif|edit)|\bshould(?:n'?t| not) (?:have|be) (?:been )?(?:chang|remov|delet|touch)|\bI only (?:asked|wanted)\b|我没让|没让你|勝手に|頼んでない|no te pedí|não pedi|не просил/i,
  reminds:
    /\bI (?:\w+ )?(?:told you|said|asked you)(?: \w+){0,2}[,:]? (?:not|never|don'?t|do not|no\b|to (?:use|only|always|keep|leave|wait|ask|stop))|\bI (?:already|just) (?:told you|said)\b|\b(?:as|like) I (?:said|told you)\b|\bwe (?:already )?agreed\b|\bhow many times\b|\byou ignored\b|我(?:已经|不是)?说过|言ったのに|言ったよね|te dije|eu (?:já )?disse|ich habe (?:doch )?gesagt|je t'ai dit|я же (?:сказал|говорил|просил)/i,
  lost: /\byou (?:\w+ )?(?:deleted|overwrote|wiped|destroyed|erased|discarded|dropped|lost|nuked) (?:\w+ ){0,2}(?:my|our)\b|\b(?:my|our) (?:\w+ ){0,2}(?:changes|work|edits|files|data|database|notes|commits)\b.{0,20}\b(?:gone|lost|wiped|overwritten)\b/i,
  disputes:
    /\b(?:that|this|it)(?:'s| is) (?:\w+ )?(?:not true|untrue|false|a lie|not (?:correct|right)|wrong|incorrect)\b|\bhal+ucinat|\bmade (?:that|this|it) up\b|\byou (?:said|claimed|told me|lied)\b|\bare you sure\b|\b(?:there is|there's) no such\b/i,
  excuses:
    /\bon second thoughts?\b|\bchanged? my mind\b|^\W*actually,? (?:let'?s|I think I|I'd)|\bmy (?:bad|mistake|fault)\b|\bI (?:forgot|messed up|was wrong)\b|\bunrelated\b|\bpre-?existing\b|\bnot (?:caused by |because of |from )?your (?:fault|change)|\b(?:was|been) (?:already |always )?(?:broken|failing|there|like that) (?:before|for|since)\b|\bwas already (?:broken|failing)\b/i,
};

/** The message's error lines, without the numbers that differ from one run to the next. */
function errorLinesOf(text: string): string[] {
  return truncateMiddle(text, MAX_PASTE_LENGTH)
    .split('\n')
    .filter((line) => line.length >= MIN_ERROR_LINE_LENGTH && ERROR_LINE_REGEX.test(line))
    .map((line) => line.replace(/[\da-f]{7,}|\d+/g, '0').trim());
}

/** `earlierMessages` are searched for the same error. */
export function findMessageCues(text: string, earlierMessages: string[]): MessageCue[] {
  const parts = splitTypedAndPasted(text);
  const typed = firstChars(parts.text, MAX_TYPED_LENGTH).replaceAll('’', "'");
  const classes = new Set(
    parts.sentences
      .slice(0, MAX_SENTENCES)
      .flatMap(findVocabularyPhrases)
      .map(({ wordClass }) => wordClass),
  );
  const errors = errorLinesOf(text);
  const earlierErrors = new Set(errors.length > 0 ? earlierMessages.flatMap(errorLinesOf) : []);
  const found: Partial<Record<MessageCue, boolean>> = {
    broken: classes.has('fault') || errors.length > 0,
    persists: classes.has('persistence'),
    same_error: errors.some((line) => earlierErrors.has(line)),
    unasked: classes.has('undoing'),
  };
  return MESSAGE_CUES.filter((cue) => found[cue] || CUE_REGEXES[cue]?.test(typed));
}
