import { truncateMiddle } from '../base/excerpt.ts';
import type { FeatureSet } from './feature-set.ts';
import type { MessageReading } from './message-reading.ts';
import type { Purpose } from './purpose-vocabulary.ts';

type WordCounts = Partial<Record<Purpose, number>>;

const MAX_LAYOUT_CHARS = 1000;
const MIN_PROSE_WORDS = 20;
/** The words between a reviewer and the verb, as in "reviewed it and says". */
const MAX_VERB_GAP_WORDS = 3;
const PERSONAL_WORDS = new Set(['i', 'im', 'ive', 'me', 'my', 'we', 'us', 'our', 'lets', 'you', 'your', 'please']);

/** These read the message as it was sent, because its typed words have no paths and no punctuation. */
const SEVERITY_TAG_REGEX =
  /^[\W\d]{0,8}(?:critical|high|medium|low|major|minor|nit|p[0-3])(?: severity|\W{0,2}[:\]—–*-])/im;
const LINE_REFERENCE_REGEX = /\.[a-z]{1,4}(?::|#L)\d|\blines? \d/;
const HEADING_REGEX = /^(?:#{1,4} |\*\*)/m;
const INTRODUCES_QUOTE_REGEX = /^[^\n:]{5,100}:\s+["A-Z>#\d`]/;
const REVIEW_LINK_REGEX = /review[\w-]{0,20}\.md|#discussion_r|pullrequestreview/i;
const RULES_FILE_REGEX = /(?:claude|agents|gemini)\.md|\.mdc\b|cursorrules/i;

/** A wrap-up asks for nothing else, so what counts is how few of its words are not about shipping. */
function addWrapUpFeatures(features: FeatureSet, words: string[], counts: WordCounts): void {
  const { shipping = 0, writeUp = 0, shippingDetail = 0, filler = 0, otherWork = 0 } = counts;
  if (shipping + writeUp === 0) return;
  const others = words.length - shipping - writeUp - shippingDetail - filler;
  features.addValues('wrap-up', 0.7, {
    share: (1 - others / words.length) ** 2,
    fewOthers: 2 / (2 + others),
    nothingElse: others === 0,
    otherWork: otherWork > 0,
  });
}

function quotesReviewer(purposes: MessageReading['purposes']): boolean {
  let sourceEnd = Number.NEGATIVE_INFINITY;
  for (const { wordClass, start, end } of purposes) {
    if (wordClass === 'passingOn' && start - sourceEnd <= MAX_VERB_GAP_WORDS) return true;
    if (wordClass === 'reviewer' || wordClass === 'review') sourceEnd = end;
  }
  return false;
}

function addReviewFeatures(
  features: FeatureSet,
  text: string,
  { words, purposes }: MessageReading,
  counts: WordCounts,
): void {
  const { reviewer, review, findings, reviewFindings, passingOn, reviewProse = 0 } = counts;
  const introducesQuote = INTRODUCES_QUOTE_REGEX.test(text);
  const signs = [reviewer, review, findings, reviewFindings].filter(Boolean).length;
  const values: Record<string, number | boolean> = {
    severityTag: 1.5 * Number(SEVERITY_TAG_REGEX.test(text)),
    lineReference: 0.7 * Number(LINE_REFERENCE_REGEX.test(text)),
    heading: 0.7 * Number(HEADING_REGEX.test(text)),
    namesFindings: reviewFindings !== undefined || REVIEW_LINK_REGEX.test(text),
    severalSigns: signs > 1,
    passesOn: signs > 0 && passingOn !== undefined,
    quotesReviewer: 1.3 * Number(quotesReviewer(purposes)),
    quotes: signs > 0 && introducesQuote,
  };
  if (words.length >= MIN_PROSE_WORDS) {
    const code = words.filter((word) => word === 'xcode').length;
    const isImpersonal = !words.some((word) => PERSONAL_WORDS.has(word));
    values.prose = Math.log1p(reviewProse) / 1.5;
    values.code = Math.log1p(code) / 2;
    values.impersonal = 0.7 * Number(isImpersonal);
    values.proseAboutCode = (isImpersonal || introducesQuote) && code > 0 && reviewProse > 0;
  }
  features.addValues('review', 0.8, values);
}

function addStandingFeatures(features: FeatureSet, text: string, counts: WordCounts): void {
  const { lasting, always, order, rules, habit, shipping } = counts;
  const isAboutHabit = habit !== undefined || shipping !== undefined;
  features.addValues('standing', 0.8, {
    rulesFile: RULES_FILE_REGEX.test(text),
    lasting: lasting !== undefined,
    lastingHabit: (lasting ?? always) !== undefined && isAboutHabit,
    orderOnHabit: order !== undefined && isAboutHabit,
    signs: Math.max(0, [lasting, always, order, rules, habit].filter(Boolean).length - 1) / 2,
  });
}

export function addRoleFeatures(features: FeatureSet, text: string, reading: MessageReading): void {
  const counts: WordCounts = {};
  for (const { wordClass, start, end } of reading.purposes) counts[wordClass] = (counts[wordClass] ?? 0) + end - start;
  const sample = truncateMiddle(text, MAX_LAYOUT_CHARS);
  addWrapUpFeatures(features, reading.words, counts);
  addReviewFeatures(features, sample, reading, counts);
  addStandingFeatures(features, sample, counts);
}
