import { wordsOf } from '../embedding/ngrams.ts';

/** A word's inverse document frequency among messages to coding agents. */
export type Rarity = (word: string) => number;

export interface Term {
  word: string;
  weight: number;
  /** 1 for what is asked for, -1 for what is ruled out, and 0 where the order does not say. */
  stance: 1 | -1 | 0;
  /** It is the very thing to use or to do without, as pnpm and npm are in "use pnpm, not npm". */
  isFocus: boolean;
}

/** By stem. */
export type Terms = Map<string, Term>;

const wordSet = (words: string): Set<string> => new Set(words.split(/\s+/));

const DETERMINERS = wordSet('a an the this that these those our your my its their some same another other');
const EMPTY = wordSet(`it them they we you i me us he she is are was were be been being am do does did done have has had
  can could would will shall should must may might to of in on at for with from by as into onto about over under up out
  off and or so then than also too just only always ever still again please here there now yet all any every each more
  much many very really such what which who how why where thing things stuff way ones one anything everything something
  anywhere everywhere time times go goes going get gets got make makes sure keep put let lets want need like dont youre
  im ive weve thats its theres repo repository project codebase code file files new own directly 0 ? ! ok okay yes
  el la los las de del en y que un una por para con o os as um uma em der die das den und ein eine le les des du et и в на`);
const NEGATORS = wordSet('not no never avoid stop nunca jamais não nicht kein keine niemals nie pas не никогда');
const TAKES_FOCUS = wordSet('use prefer add write include usa uses benutze verwende nutze utilise используй');
const STARTS_ASIDE = wordSet('unless until before after when whenever if because since cause');
/** Asking for these, however often, is asking for work. */
const CHORES =
  wordSet(`commit push pr pull request merge rebase branch main master create open fix test run build deploy
  release continue proceed review check update change chang implement plan next step start finish try look read show
  explain revert undo remove remov delete delet creat updat merg rebas releas continu issue comment latest work`);

const CJK = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u;
const CJK_NEGATOR = /不要|不许|不能|别|別|禁止|而不是|ないで|やめて/g;
const CJK_EMPTY = /[请請你我们的了吧呢啊是在和把要用使]|以后|每次|记得|ください|[はがをにでのてし]/g;
const SEGMENT_END = /[,;:，、；]\s*(?!(?:or|nor) )| [–—-]{1,2} |—| but /;

function stemOf(word: string): string {
  if (word.length <= 3) return word;
  const singular = word.replace(/ies$/, 'y').replace(/(?<![su])s$/, '');
  const bare = singular.replace(/(?<=\w{3})(?:ing|ed)$/, '');
  return (bare === singular ? bare : bare.replace(/([bgmnpt])\1$/, '$1')).replace(/(?<=\w{3})e$/, '');
}

/** Chinese and Japanese have no spaces, so pairs of characters stand for their words. */
function wordsIn(segment: string): string[] {
  const marked = segment.replace(/\b(?:instead of|rather than|don'?t)\b/gi, ' not ');
  if (!CJK.test(segment)) return wordsOf(marked);
  const pieces = marked
    .replace(CJK_NEGATOR, ' ')
    .replace(CJK_EMPTY, ' ')
    .split(/[\s\p{P}]+/u)
    .map(wordsOf);
  const paired = pieces.flatMap((words) =>
    words.flatMap((word, at) => (!CJK.test(word) ? word : CJK.test(words[at + 1] ?? '') ? word + words[at + 1] : [])),
  );
  return segment.search(CJK_NEGATOR) >= 0 ? ['not', ...paired] : paired;
}

/** What an order is about, and on which side of it each thing stands. */
export function termsOf(order: string, rarity: Rarity): Terms {
  const terms: Terms = new Map();
  for (const segment of order.split(SEGMENT_END)) {
    let stance: Term['stance'] = 1;
    let awaitsFocus = false;
    for (const word of wordsIn(segment)) {
      if (word === 'without') stance = stance === 1 ? -1 : 0;
      else if (STARTS_ASIDE.has(word)) stance = 0;
      else if (NEGATORS.has(word)) [stance, awaitsFocus] = [stance === 0 ? 0 : -1, true];
      else if (TAKES_FOCUS.has(word)) awaitsFocus = true;
      else if (word === 'instead' || DETERMINERS.has(word) || EMPTY.has(word)) awaitsFocus &&= word === 'any';
      else {
        const stem = stemOf(word);
        const earlier = terms.get(stem);
        const isFocus = (awaitsFocus && stance !== 0) || earlier?.isFocus === true;
        const isTorn = earlier !== undefined && earlier.stance !== stance;
        terms.set(stem, { word, weight: rarity(word), stance: isTorn ? 0 : stance, isFocus });
        awaitsFocus = false;
      }
    }
  }
  return terms;
}

/** "Commit and push" is. "Do not push" is not, and neither is "run the tests before you push". */
export function isChore(terms: Terms): boolean {
  return [...terms].every(([stem, { stance }]) => stance === 1 && CHORES.has(stem));
}
