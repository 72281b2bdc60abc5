import { hashBigram, hashWord } from '../embedding/ngrams.ts';
import type { FeatureSet } from './feature-set.ts';
import type { MessageReading } from './message-reading.ts';

const MIN_LONG_MESSAGE_WORDS = 25;

export function addPurposeFeatures(features: FeatureSet, { words, purposes }: MessageReading): void {
  const size = words.length < MIN_LONG_MESSAGE_WORDS ? 'short' : 'long';
  features.addGroup('purposes', 0.36, (add) => {
    let previous: number | undefined;
    let fillerEnd = 0;
    for (const { wordClass, start, end } of purposes) {
      if (wordClass === 'filler' || wordClass === 'shippingDetail') {
        if (start === fillerEnd) fillerEnd = end;
        continue;
      }
      const hash = hashWord(wordClass);
      add(hash);
      add(hashBigram(hash, size));
      if (start === fillerEnd) add(hashBigram(hash, 'leads'));
      if (previous !== undefined) add(hashBigram(previous, wordClass), 0.5);
      previous = hash;
    }
  });
}
