import { firstChars, lastChars } from '../base/excerpt.ts';
import type { BuiltinEmbedder } from '../embedding/builtin.ts';
import { hashBigram, hashWord, splitNormalisedWords } from '../embedding/ngrams.ts';
import type { FeatureSet } from './feature-set.ts';
import { withFencedBlocksLast } from './fenced-blocks.ts';
import type { Message, TurnSummary } from './signal.ts';

/** The training corpus keeps only this much of each reply. */
const MAX_TOPIC_TEXT_CHARS = 300;
const REPLY_ENDING_CHARS = 200;
const REPLY_ENDING_WORDS = 30;
/** Relative to a pair of words, which says more about what the agent did or asked. */
const REPLY_WORD_WEIGHT = 0.55;
const MAX_PREVIOUS_MESSAGE_CHARS = 300;
const MIN_TOPIC_WORD_RARITY = 3.2;
const STEM_LENGTH = 5;

export const REPLY_FEATURE_REGEXES = {
  claimsFix:
    /\b(?:fixed|the fix|should (?:now|work)|now (?:works|shows|uses|has)|try (?:it|again|running)|refresh|reload|restart)\b|修复|修正|现在/i,
  reportsWork: /\b(?:done|added|updated|changed|removed|implemented|created|pass(?:es|ed)?|complete)\b/i,
  offers: /want me to|shall i|should i|would you like|if you (?:want|like)|say the word|ready to/i,
  asks: /[?？]/,
  endsInQuestion: /[?？]\W{0,3}$/,
  givesChoice: /which|\boption|prefer|\bor\b[^.]*\?/i,
  shipped: /\b(?:committed|pushed|merged|pull\/\d|commit)\b/i,
  isMidway: /(?:let me(?! know)|i.ll|now i)[^.?!]*[.:]?\s*$|:\s*$/i,
} satisfies Record<string, RegExp>;

/** The stems of the text's rarer words, each with its rarity. */
function findRareWordStems(words: string[], embedder: BuiltinEmbedder): Map<string, number> {
  const topic = new Map<string, number>();
  for (const word of words) {
    const rarity = embedder.rarityOf(word);
    if (rarity > MIN_TOPIC_WORD_RARITY) topic.set(word.slice(0, STEM_LENGTH), rarity);
  }
  return topic;
}

/** A message that shares no words with the text before it probably starts a new task. */
function measureTopicOverlap(topic: Map<string, number>, earlierWords: string[]): Record<string, number> {
  const earlier = earlierWords.map((word) => word.slice(0, STEM_LENGTH));
  let [all, shared, rarest] = [0, 0, 0];
  for (const [stem, rarity] of topic) {
    all += rarity;
    if (!earlier.includes(stem)) continue;
    shared += rarity;
    rarest = Math.max(rarest, rarity);
  }
  return { share: (3 * shared) / (all + 8), rarest: rarest / 8, fresh: Math.log1p(all - shared) / 3 - 1 };
}

function addTurnFeatures(features: FeatureSet, { steps, edited, committed, stopped }: TurnSummary): void {
  const values = { known: true, idle: steps === 0, steps: Math.log1p(steps) / 3, edited, committed, stopped };
  features.addValues('turn', 0.4, values);
}

/** Uses only what came before the message, so its verdict does not change as the session continues. */
export function addContextFeatures(features: FeatureSet, message: Message, embedder: BuiltinEmbedder): void {
  const { first, previousReply, previousMessage, turn } = message;
  features.addValues('place', 1, { first });
  if (first) return;

  // A block that comes first would otherwise take the place of the typed words.
  const topicText = firstChars(withFencedBlocksLast(message.text), MAX_TOPIC_TEXT_CHARS);
  const topic = findRareWordStems(splitNormalisedWords(topicText), embedder);
  const replyWords = splitNormalisedWords(lastChars(previousReply, MAX_TOPIC_TEXT_CHARS));
  if (replyWords.length > 0) {
    const replyEnding = lastChars(previousReply, REPLY_ENDING_CHARS);
    const values: Record<string, number | boolean> = { known: true };
    for (const [name, pattern] of Object.entries(REPLY_FEATURE_REGEXES)) values[name] = pattern.test(replyEnding);
    features.addValues('reply', 0.25, Object.assign(values, measureTopicOverlap(topic, replyWords)));
    features.addDampedGroup('reply words', 0.9, 1, (add) => {
      let previous = 0;
      for (const word of replyWords.slice(-REPLY_ENDING_WORDS)) {
        add(hashBigram(previous, word));
        previous = hashWord(word);
        add(previous, REPLY_WORD_WEIGHT);
      }
    });
  }
  if (turn) addTurnFeatures(features, turn);
  if (previousMessage !== undefined) {
    // The previous message helps to detect a change of topic. It did not improve the signals, so only `opens` uses it.
    features.opensOnlyFrom = features.indices.length;
    const words = splitNormalisedWords(firstChars(previousMessage, MAX_PREVIOUS_MESSAGE_CHARS));
    features.addValues('previous message', 0.25, { known: true, ...measureTopicOverlap(topic, words) });
  }
}
