import { UserError } from '../../../base/errors.ts';
import { byComponent, normaliseWeights, type Weights } from '../../../scoring/formulas.ts';

export type WorkPriority = 'thorough' | 'fast' | 'cheap';

export interface Preference {
  wanted: WorkPriority[];
  /** The aims that the user said matter less, or not at all. */
  waived: WorkPriority[];
}

const WEIGHT_CHANGES_BY_PRIORITY: Record<WorkPriority, { wanted: Partial<Weights>; waived: Partial<Weights> }> = {
  thorough: { wanted: { intent_alignment: 0.05, time_efficiency: -0.05 }, waived: { intent_alignment: -0.05 } },
  fast: { wanted: { time_efficiency: 0.05, token_efficiency: 0.03 }, waived: { time_efficiency: -0.05 } },
  cheap: { wanted: { token_efficiency: 0.05 }, waived: { token_efficiency: -0.05 } },
};

const SPENDING_PHRASE_SOURCE =
  '(?:(?:wast|spend|burn)\\w* (?:\\w+ ){0,2}?|(?:more|extra|many|much|lots of|less|fewer) )';

/**
 * Words for each aim (`name`) and for its opposite (`lack`). For example, "time" names the aim but "taking time" is its
 * opposite.
 */
const PRIORITY_REGEX_SOURCES: Record<WorkPriority, { name: string; lack: string }> = {
  thorough: {
    name: 'thorough\\w*|careful\\w*|correct\\w*|accura\\w+|quality|precis\\w+|rigor\\w*|meticulous\\w*|properly|(?<=(?:it|things|done|be|being|is|its) )right|detailed|perfect\\w*',
    lack: 'sloppy|sloppiness|(?<!(?:in a|no) )(?:rush|hurry)|rush\\w+|hasty|hurr(?:ied|ying)|careless\\w*|mistakes?|rough\\w*|dirty|cut(?:s|ting)? corners',
  },
  fast: {
    name: 'hurry|rush|how long|fast\\w*|quick\\w*|speed\\w*|rapid\\w*|snappy|asap|latency|(?<!(?:every|each|all the|first|next|this) )time',
    lack: `slow\\w*|wait\\w*|(?:takes?|taking) (?:\\w+ ){0,2}?(?:time|longer|long|forever|ages|while)|${SPENDING_PHRASE_SOURCE}time|longer|forever`,
  },
  cheap: {
    name: 'cheap\\w*|frugal|economical|costs?|budget|money|tokens?',
    lack: `expensive|costly|pricey|costs? (?:more|less|too much)|${SPENDING_PHRASE_SOURCE}(?:tokens|money)|(?:spend|pay)(?:ing)? (?:more|less)`,
  },
};

const WORK_PRIORITIES = Object.keys(PRIORITY_REGEX_SOURCES) as WorkPriority[];
const PRIORITY_MENTION_REGEX = new RegExp(
  `\\b(?:${WORK_PRIORITIES.map((aim) => `(${PRIORITY_REGEX_SOURCES[aim].lack})|(${PRIORITY_REGEX_SOURCES[aim].name})`).join('|')})\\b`,
  'g',
);
const CLAUSE_BOUNDARY_REGEX =
  /[.,;:!?]|\b(?:but|if|as long as|so long as|provided|because|though|while|when|just|(?=whatever|regardless|no matter|at any)|and (?=i|it|dont|not))\b/;
/** The aim before one of these words is preferred to the aim after it. */
const PREFERRED_OVER_REGEX = /\b(?:than|over|instead of|at the (?:expense|cost) of|before|beats|trumps)\b/;
const DONT_MIND_PHRASE_REGEX =
  /\b(?:(?:dont|wont|wouldnt|never) (?:really )?mind|no (?:problem|objection)|not an? (?:problem|issue)|ok|okay|fine|acceptable)\b/;
const DONT_CARE_PHRASE_REGEX =
  /\b(?:(?:dont|not|never) (?:really )?(?:care|worr\w+|bother\w*)|(?:doesnt|dont) (?:really )?matter|unimportant|irrelevant|no object|whatever|regardless|no matter|at any)\b/;
const NEGATING_WORD_REGEX =
  /\b(?:not|no|never|dont|doesnt|isnt|arent|neednt|cant|wont|shouldnt|without|hate|dislike|avoid|stop|too|wast\w+|less|fewer|neither|tired of|sick of)\b/g;
const TOO_OR_WASTE_REGEX = /^(?:too|wast)/;

interface PriorityStance {
  aim: WorkPriority;
  isWanted: boolean;
}

function findPriorityMentions(text: string): { aim: WorkPriority; isLack: boolean }[] {
  return [...text.matchAll(PRIORITY_MENTION_REGEX)].map((match) => {
    const group = match.slice(1).findIndex((found) => found !== undefined);
    return { aim: WORK_PRIORITIES[group >> 1] as WorkPriority, isLack: group % 2 === 0 };
  });
}

function parseClauseStances(clause: string): PriorityStance[] {
  const [first = '', outranked] = clause.split(PREFERRED_OVER_REGEX);
  const rest = first.replace(DONT_MIND_PHRASE_REGEX, '').replace(DONT_CARE_PHRASE_REGEX, '');
  const negations: string[] = rest.match(NEGATING_WORD_REGEX) ?? [];
  const negationCount = negations.filter((word) => !TOO_OR_WASTE_REGEX.test(word)).length;
  // "Too slow" and "not too slow" both ask for speed. Two real negations cancel out.
  const isNegated =
    negationCount > 0 ? negationCount % 2 === 1 : negations.length > 0 && !DONT_MIND_PHRASE_REGEX.test(first);
  const isWaived = DONT_CARE_PHRASE_REGEX.test(first);
  return [
    ...findPriorityMentions(first).map(({ aim, isLack }) => ({ aim, isWanted: !isWaived && isLack === isNegated })),
    ...findPriorityMentions(outranked ?? '').map(({ aim, isLack }) => ({
      aim,
      isWanted: isLack !== (isNegated || isWaived),
    })),
  ];
}

/** Parses an English sentence about the user's priorities. Throws if it finds no preference, or contradictory ones. */
export function parsePreference(sentence: string): Preference {
  const plain = sentence
    .toLowerCase()
    .replace(/['’]/g, '')
    .replace(/\b(do|does|is|are) not\b/g, '$1nt')
    .replace(/\bcannot\b/g, 'cant')
    // Insert the missing comma in "thorough not fast".
    .replace(new RegExp(`(${PRIORITY_MENTION_REGEX.source}) (?=not )`, 'g'), '$1,');
  const stances = plain.split(CLAUSE_BOUNDARY_REGEX).flatMap(parseClauseStances);
  const aimsThatAre = (wanted: boolean): WorkPriority[] =>
    WORK_PRIORITIES.filter((each) => stances.some(({ aim, isWanted }) => aim === each && isWanted === wanted));
  const [wanted, waived] = [aimsThatAre(true), aimsThatAre(false)];
  const both = wanted.find((aim) => waived.includes(aim));
  if (stances.length > 0 && !both) return { wanted, waived };
  throw new UserError(
    `--prefer: did not understand "${sentence}"${both ? `, which reads as both ${both} and not ${both}` : ''}. Say in English whether thorough, fast or cheap work matters to you; nothing was changed`,
  );
}

/**
 * Shifts the weights towards the preference. Thorough and fast trade off, so "slower is fine if it is thorough" counts
 * only once.
 */
export function applyPreferenceToWeights(weights: Weights, { wanted, waived }: Preference): Weights {
  const isImplied = (aim: WorkPriority): boolean =>
    (aim === 'fast' && wanted.includes('thorough')) || (aim === 'thorough' && wanted.includes('fast'));
  const changes = [
    ...wanted.map((aim) => WEIGHT_CHANGES_BY_PRIORITY[aim].wanted),
    ...waived.filter((aim) => !isImplied(aim)).map((aim) => WEIGHT_CHANGES_BY_PRIORITY[aim].waived),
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
