import { UserError } from '../../../base/errors.ts';
import { byComponent, normaliseWeights, type Weights } from '../../../scoring/formulas.ts';

export type Aim = 'thorough' | 'fast' | 'cheap';

export interface Preference {
  wanted: Aim[];
  /** The aims that the user said matter less, or not at all. */
  waived: Aim[];
}

const WEIGHT_CHANGES: Record<Aim, { wanted: Partial<Weights>; waived: Partial<Weights> }> = {
  thorough: { wanted: { intent_alignment: 0.05, time_efficiency: -0.05 }, waived: { intent_alignment: -0.05 } },
  fast: { wanted: { time_efficiency: 0.05, token_efficiency: 0.03 }, waived: { time_efficiency: -0.05 } },
  cheap: { wanted: { token_efficiency: 0.05 }, waived: { token_efficiency: -0.05 } },
};

const SPENDING = '(?:(?:wast|spend|burn)\\w* (?:\\w+ ){0,2}?|(?:more|extra|many|much|lots of|less|fewer) )';

/**
 * Words for each aim (`name`) and for its opposite (`lack`). For example, "time" names the aim but "taking time" is its
 * opposite.
 */
const TERMS: Record<Aim, { name: string; lack: string }> = {
  thorough: {
    name: 'thorough\\w*|careful\\w*|correct\\w*|accura\\w+|quality|precis\\w+|rigor\\w*|meticulous\\w*|properly|(?<=(?:it|things|done|be|being|is|its) )right|detailed|perfect\\w*',
    lack: 'sloppy|sloppiness|(?<!(?:in a|no) )(?:rush|hurry)|rush\\w+|hasty|hurr(?:ied|ying)|careless\\w*|mistakes?|rough\\w*|dirty|cut(?:s|ting)? corners',
  },
  fast: {
    name: 'hurry|rush|how long|fast\\w*|quick\\w*|speed\\w*|rapid\\w*|snappy|asap|latency|(?<!(?:every|each|all the|first|next|this) )time',
    lack: `slow\\w*|wait\\w*|(?:takes?|taking) (?:\\w+ ){0,2}?(?:time|longer|long|forever|ages|while)|${SPENDING}time|longer|forever`,
  },
  cheap: {
    name: 'cheap\\w*|frugal|economical|costs?|budget|money|tokens?',
    lack: `expensive|costly|pricey|costs? (?:more|less|too much)|${SPENDING}(?:tokens|money)|(?:spend|pay)(?:ing)? (?:more|less)`,
  },
};

const AIMS = Object.keys(TERMS) as Aim[];
const TERM = new RegExp(`\\b(?:${AIMS.map((aim) => `(${TERMS[aim].lack})|(${TERMS[aim].name})`).join('|')})\\b`, 'g');
const CLAUSE_END =
  /[.,;:!?]|\b(?:but|if|as long as|so long as|provided|because|though|while|when|just|(?=whatever|regardless|no matter|at any)|and (?=i|it|dont|not))\b/;
/** The aim before one of these words is preferred to the aim after it. */
const PREFERRED_OVER = /\b(?:than|over|instead of|at the (?:expense|cost) of|before|beats|trumps)\b/;
const ACCEPTANCE =
  /\b(?:(?:dont|wont|wouldnt|never) (?:really )?mind|no (?:problem|objection)|not an? (?:problem|issue)|ok|okay|fine|acceptable)\b/;
const INDIFFERENCE =
  /\b(?:(?:dont|not|never) (?:really )?(?:care|worr\w+|bother\w*)|(?:doesnt|dont) (?:really )?matter|unimportant|irrelevant|no object|whatever|regardless|no matter|at any)\b/;
const NEGATION =
  /\b(?:not|no|never|dont|doesnt|isnt|arent|neednt|cant|wont|shouldnt|without|hate|dislike|avoid|stop|too|wast\w+|less|fewer|neither|tired of|sick of)\b/g;
const COMPLAINT = /^(?:too|wast)/;

interface Stance {
  aim: Aim;
  isWanted: boolean;
}

function termsIn(text: string): { aim: Aim; isLack: boolean }[] {
  return [...text.matchAll(TERM)].map((match) => {
    const group = match.slice(1).findIndex((found) => found !== undefined);
    return { aim: AIMS[group >> 1] as Aim, isLack: group % 2 === 0 };
  });
}

function stancesIn(clause: string): Stance[] {
  const [first = '', outranked] = clause.split(PREFERRED_OVER);
  const rest = first.replace(ACCEPTANCE, '').replace(INDIFFERENCE, '');
  const negations: string[] = rest.match(NEGATION) ?? [];
  const negationCount = negations.filter((word) => !COMPLAINT.test(word)).length;
  // "Too slow" and "not too slow" both ask for speed. Two real negations cancel out.
  const isNegated = negationCount > 0 ? negationCount % 2 === 1 : negations.length > 0 && !ACCEPTANCE.test(first);
  const isWaived = INDIFFERENCE.test(first);
  return [
    ...termsIn(first).map(({ aim, isLack }) => ({ aim, isWanted: !isWaived && isLack === isNegated })),
    ...termsIn(outranked ?? '').map(({ aim, isLack }) => ({ aim, isWanted: isLack !== (isNegated || isWaived) })),
  ];
}

/** Parses an English sentence about the user's priorities. Throws if it finds no preference, or contradictory ones. */
export function readPreference(sentence: string): Preference {
  const plain = sentence
    .toLowerCase()
    .replace(/['’]/g, '')
    .replace(/\b(do|does|is|are) not\b/g, '$1nt')
    .replace(/\bcannot\b/g, 'cant')
    // Insert the missing comma in "thorough not fast".
    .replace(new RegExp(`(${TERM.source}) (?=not )`, 'g'), '$1,');
  const stances = plain.split(CLAUSE_END).flatMap(stancesIn);
  const aimsThatAre = (wanted: boolean): Aim[] =>
    AIMS.filter((each) => stances.some(({ aim, isWanted }) => aim === each && isWanted === wanted));
  const [wanted, waived] = [aimsThatAre(true), aimsThatAre(false)];
  const both = wanted.find((aim) => waived.includes(aim));
  if (stances.length > 0 && !both) return { wanted, waived };
  throw new UserError(
    `--prefer: did not understand "${sentence}"${both ? `, which reads as both ${both} and not ${both}` : ''}. Say in English whether thorough, fast or cheap work matters to you; nothing was changed`,
  );
}

/**
 * Thorough and fast already trade off against each other, so "slower is fine if it is thorough" changes the weights
 * only once.
 */
export function preferredWeights(weights: Weights, { wanted, waived }: Preference): Weights {
  const isImplied = (aim: Aim): boolean =>
    (aim === 'fast' && wanted.includes('thorough')) || (aim === 'thorough' && wanted.includes('fast'));
  const changes = [
    ...wanted.map((aim) => WEIGHT_CHANGES[aim].wanted),
    ...waived.filter((aim) => !isImplied(aim)).map((aim) => WEIGHT_CHANGES[aim].waived),
  ];
  return normaliseWeights(
    byComponent((component) =>
      Math.max(
        0,
        changes.reduce((weight, change) => weight + (change[component] ?? 0), weights[component]),
      ),
    ),
  );
}
