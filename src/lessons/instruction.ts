import { findAllMatches, matchEnd } from '../base/matches.ts';
import { startsWithHarmlessPhrase } from '../signals/harmless-negations.ts';

/**
 * Strongest first. `standing` applies beyond the current task. `stated` explicitly says how to work. `reproach` and
 * `plain` count only in a complaint. `account` describes what went wrong without giving an instruction. `echo` only
 * complains that something happened again.
 */
export const INSTRUCTION_FORCES = ['standing', 'stated', 'reproach', 'plain', 'account', 'echo'] as const;

/** The part of a sentence that tells the agent how to work. */
export interface Instruction {
  /** The instruction in imperative form: "why are you still using npm?" becomes "Do not use npm". */
  order: string;
  force: (typeof INSTRUCTION_FORCES)[number];
}

type InstructionForm = [
  pattern: RegExp,
  force: Instruction['force'],
  order: (rest: string, whole: string) => string | null,
];

const LEADING_FILLER_REGEX =
  /^(?:(?:no+|nope)(?=\s*[,.!:;–—-]| (?:no|please|do|don't|use|you|we|i|just|man|dude|wait|sorry|thanks|but|let's|lets)\b)|(?:please|pls|ok(?:ay)?|yes|yeah|and|but|also|so|oh|ugh|hm+|wait|hey|well|just|now|dude|man|seriously|come on|actually|btw|(?:that's |that is )?wrong|important|note|ffs|wtf|(?:can|could|would|will) you)\b|stop(?=\s*[,.!]))[\s,.!:;–—-]*/i;
const LEADING_REMINDER_REGEX =
  /^(?:(?:(?:as|like) )?(?:I|we)(?: have|'ve)?(?: already| just| literally| keep)? (?:told you|telling you|said|asked you|agreed)(?: before| already| earlier| yesterday| last time| twice| again)?|how many times (?:do|must|have) I (?:have to |need to )?(?:tell|told|say|said|ask)(?: you| it| this)?|for the (?:\w+ ){1,2}time|(?:once |yet )?again|once more|as (?:always|usual)|remember|reminder|(?:don't|do not) forget|from now on|going forward|in (?:the )?future|next time|in this (?:repo|repository|project|codebase))\b[\s,:!–—-]*(?:to |that )?/i;
const TRAILING_FILLER_REGEX =
  /(?:[\s,]+(?:please|pls|again|thanks|ok|okay|from now on|like I said|as I said|I(?:'ve| have)?(?: already)? (?:told you|said)(?: that| this)?(?: before| already)?|here|anymore))*[\s.!?,:;。！？]*$/i;
const ALWAYS_OR_NEVER_REGEX =
  /\b(?:always|never|ever|every time|each time|whenever|from now on|going forward|in this (?:repo|repository|project|codebase)|convention)\b/i;
const I_TOLD_YOU_REGEX =
  /\bI(?:'ve| have)?(?: already)? (?:told you|said (?:this|that|it) (?:before|already))|\bhow many times\b/i;
const CLAUSE_SEPARATOR_REGEX =
  /[,;:] | [–—-]{1,2} |—|\.{2,} ?|\(| (?=(?:and|but|so) (?:please )?(?:do not|don't|never|always|stop|use|make sure|remember)\b)|[，、；,]/gi;
const MAX_CLAUSES = 6;

const IMPERATIVE_VERBS_SOURCE =
  'add|answer|ask|avoid|branch|call|catch|change|check|commit|create|define|delete|document|edit|explain|export|follow|format|go|handle|import|include|indent|install|keep|leave|log|look|make|mark|mock|move|name|open|pass|pin|place|prefix|push|put|quote|raise|read|rebase|remove|rename|replace|reply|respond|return|reuse|run|save|search|set|show|sign|sort|spell|split|squash|start|store|swallow|tell|test|throw|touch|type|update|use|validate|wrap|write';
const EXTRA_VERBS_SOURCE =
  'assume|disable|duplicate|generate|guess|hardcode|ignore|introduce|merge|modify|rewrite|skip|do';
const BASE_VERB_BY_INFLECTION = new Map(
  `${IMPERATIVE_VERBS_SOURCE}|${EXTRA_VERBS_SOURCE}`.split('|').flatMap((verb) => {
    const stems = [verb.replace(/e$/, ''), verb + verb.at(-1)];
    return stems.flatMap((stem) => [`${stem}ing`, `${stem}ed`]).map((form) => [form, verb] as const);
  }),
);
for (const pair of 'ran run,wrote write,made make,left leave,put put'.split(','))
  BASE_VERB_BY_INFLECTION.set(...(pair.split(' ') as [string, string]));

export const COMMON_VERBS: ReadonlySet<string> = new Set(BASE_VERB_BY_INFLECTION.values());

function uninflectFirstVerb(rest: string): string {
  return rest.replace(/^\w+/, (word) => BASE_VERB_BY_INFLECTION.get(word.toLowerCase()) ?? word);
}

const keepWholeClause: InstructionForm[2] = (_, whole) => whole;
const toImperative: InstructionForm[2] = (rest) => uninflectFirstVerb(rest);
const toProhibition: InstructionForm[2] = (rest) =>
  /^[\w-]+ing\b/i.test(uninflectFirstVerb(rest)) ? `Avoid ${rest}` : `Do not ${uninflectFirstVerb(rest)}`;
const WE_OR_PROJECT_SOURCE = '(?:we|(?:this|the|our) (?:repo|repository|project|codebase|team))';
const OPINION_VERB_SOURCE =
  '(?:know|think|see|worry|care|get|understand|mind|have|like|believe|remember|recall|need|want|seem)\\b';
/** One or two words that could be the name of something. */
const SHORT_NAME_SOURCE =
  '(?!(?:it|its|that|this|i|you|we|is|are|still|maybe|why|but|if)\\b)[^\\s,]+(?: (?!(?:is|are|was|does|did|do|still)\\b)[^\\s,]+)?';
const prefixRegex = (source: string): RegExp => new RegExp(`^(?:${source})`, 'i');

/** The ways to phrase an instruction, each with its force and its imperative form. The first match wins. */
const INSTRUCTION_FORMS: InstructionForm[] = [
  [
    prefixRegex(`(?:do not|don't|dont|not to|no need to) (?!${OPINION_VERB_SOURCE})(?:ever )?`),
    'stated',
    (rest) => `Do not ${rest}`,
  ],
  [prefixRegex('(?:never (?!mind|\\w+ed\\b|seen)|always (?!\\w+(?:s|ed)\\b))(?=\\S)'), 'standing', keepWholeClause],
  [prefixRegex("(?:stop|quit|you keep|you are still|you're still) (?=[\\w-]+ing\\b)"), 'standing', toProhibition],
  [
    prefixRegex(
      `(?:you|we) (?:(?:should|must|need to|have to) (?=always|never)|(?=(?:always|never) (?:${IMPERATIVE_VERBS_SOURCE})\\b))`,
    ),
    'standing',
    toImperative,
  ],
  [
    prefixRegex("you (?:should not|shouldn't|must not|mustn't|are not (?:allowed|supposed) to) (?:be )?(?!have)"),
    'stated',
    toProhibition,
  ],
  [
    prefixRegex("you(?: should| must| need to| have to| are to|(?: are|'re) supposed to) (?:be )?(?!have|able|see)"),
    'stated',
    toImperative,
  ],
  [
    prefixRegex(`${WE_OR_PROJECT_SOURCE} (?:do not|don't|does not|doesn't) (?:use|allow) `),
    'standing',
    (rest) => `Do not use ${rest}`,
  ],
  [
    prefixRegex(`${WE_OR_PROJECT_SOURCE}(?: only| always)?(?: uses?| prefers?|(?: are|'re| is) (?:using|on)) `),
    'stated',
    (rest) => `Use ${rest}`,
  ],
  [prefixRegex("I (?:do not|don't|never) want you (?:to )?"), 'stated', toProhibition],
  [prefixRegex("I (?:do not|don't|never) want (?!to )(?:any )?"), 'plain', (rest) => `No ${rest}`],
  [prefixRegex('I (?:always )?prefer '), 'stated', (rest) => `Prefer ${rest}`],
  [prefixRegex(`(?:make|be) sure (?:to|you|that you) `), 'stated', toImperative],
  [
    prefixRegex(
      '(?:only use|use|prefer|avoid|stick (?:to|with)) (?!either$|whichever|whatever|your (?:own |best )?judge?ment)',
    ),
    'stated',
    keepWholeClause,
  ],
  [prefixRegex('no more '), 'standing', (rest) => `No ${rest}`],
  [
    prefixRegex(
      `no (?!(?:${IMPERATIVE_VERBS_SOURCE}|i|it|that|this|the|we|you|they|there|idea|problem|worries|luck|errors?|changes?|difference|longer|not|need|one|way)\\b)(?=[^,]{3,50}(?:,|$))(?!.* (?:is|are|was|were|appears?|shows?|found)\\b)`,
    ),
    'plain',
    keepWholeClause,
  ],
  [
    prefixRegex(
      "why (?:aren't|don't|didn't|haven't) (?:you|we) |why (?:are|do|did) (?:you|we) not |you (?:forgot to|keep forgetting to|didn't|did not) ",
    ),
    'reproach',
    toImperative,
  ],
  [prefixRegex('why (?:are|do|did|would) you (?:still |keep |always |just )*'), 'reproach', toProhibition],
  [
    prefixRegex(`you(?:'re| are|'ve| have)? (?:just |still )?(?=\\w)`),
    'reproach',
    (rest, whole) =>
      BASE_VERB_BY_INFLECTION.has(rest.split(' ', 1)[0]?.toLowerCase() ?? '') ? toProhibition(rest, whole) : null,
  ],
  [
    prefixRegex(
      `(?:${IMPERATIVE_VERBS_SOURCE})\\b(?=.*(?:, not | instead of | rather than |, never | before (?:you|\\w+ing)| after (?:every|each) ))`,
    ),
    'stated',
    keepWholeClause,
  ],
  [prefixRegex(`(?:${IMPERATIVE_VERBS_SOURCE}) |make sure `), 'plain', keepWholeClause],
  [prefixRegex(`we (?=(?:${IMPERATIVE_VERBS_SOURCE}) )`), 'plain', toImperative],
  [
    prefixRegex(`(?:it's )?(?=${SHORT_NAME_SOURCE}(?:,? not ${SHORT_NAME_SOURCE}| only(?:,.*)?)$)`),
    'plain',
    (rest) => `Use ${rest}`,
  ],
  [
    prefixRegex(
      '(?=.* (?:go|goes|belongs?|lives?) (?:in|under|next to) |.* (?:must|should) (?:always |never |not )?\\w)',
    ),
    'plain',
    keepWholeClause,
  ],
  [
    prefixRegex(
      '(?:请|請|你)?(?:以后|以後|每次|永远|始终|一律|记得|記得|记住|务必)|.*(?:必ず|常に|毎回|今後)|(?:siempre|nunca|sempre|immer|niemals|toujours|jamais|всегда|никогда) ',
    ),
    'standing',
    keepWholeClause,
  ],
  [
    prefixRegex(
      "(?:请|請|你)?(?:不要|别|別|不许|禁止|必须|使用|用)|.*(?:ないで(?!す)|やめて|禁止|を使って)|(?:no (?:uses|hagas|pongas|añadas|agregues|toques)|usa|não (?:use|faça|coloque|adicione)|(?:benutze|verwende|nutze)|(?:n'utilise|utilise|ne \\S+ (?:pas|jamais))|(?:не \\S+[йи]|используй)) ",
    ),
    'stated',
    keepWholeClause,
  ],
];

function parseInstructionClause(clause: string, wasSaidBefore: boolean): Instruction | null {
  let text = clause.trim();
  let isStanding = wasSaidBefore;
  for (
    let lead = LEADING_FILLER_REGEX.exec(text) ?? LEADING_REMINDER_REGEX.exec(text);
    lead;
    lead = LEADING_FILLER_REGEX.exec(text) ?? LEADING_REMINDER_REGEX.exec(text)
  ) {
    isStanding ||= LEADING_REMINDER_REGEX.test(text);
    text = text.slice(lead[0].length);
  }
  text = text.replace(TRAILING_FILLER_REGEX, '').replace(/ (?:again|please)(?=[,;])/i, '');
  for (const [pattern, force, orderOf] of INSTRUCTION_FORMS) {
    const match = pattern.exec(text);
    const order = match && orderOf(text.slice(match[0].length), text);
    if (!order) continue;
    if (startsWithHarmlessPhrase(text)) return null;
    isStanding ||= ALWAYS_OR_NEVER_REGEX.test(clause.split(/[,;]/, 1)[0] ?? '');
    return { order, force: isStanding ? 'standing' : force };
  }
  return null;
}

/**
 * Returns the first explicit instruction, from the start of its clause to the end of the sentence. Falls back to the
 * first implied one.
 */
export function findInstruction(sentence: string): Instruction | null {
  const text = sentence.replaceAll('’', "'");
  const starts = [0, ...findAllMatches(CLAUSE_SEPARATOR_REGEX, text).map(matchEnd)];
  const wasSaidBefore = I_TOLD_YOU_REGEX.test(text);
  let implied: Instruction | null = null;
  for (const start of starts.slice(0, MAX_CLAUSES)) {
    const found = parseInstructionClause(text.slice(start), wasSaidBefore);
    if (found?.force === 'standing' || found?.force === 'stated') return found;
    implied ??= found;
  }
  return implied ?? (wasSaidBefore || /\bagain\b/i.test(text) ? { order: text, force: 'echo' } : null);
}
