import { head } from '../base/excerpt.ts';
import type { BuiltinEmbedder } from '../embedding/builtin.ts';
import type { Vector } from '../embedding/embedder.ts';
import { addContext } from './context-features.ts';
import type { Neighbours } from './exemplar-index.ts';
import { FeatureSet, type Features } from './feature-set.ts';
import { ownWordsOf } from './own-words.ts';
import { MESSAGE_LENGTH, type Message } from './signal.ts';
import { addShape, addWording } from './wording-features.ts';

/** Exemplars are short, so it is a message's opening that is compared with them. */
export function openingVector({ text }: Pick<Message, 'text'>, embedder: BuiltinEmbedder): Vector {
  return embedder.vectorOf(head(text.trimStart(), MESSAGE_LENGTH));
}

/** The built-in model's input. Refit after any change to what goes into it. */
export function featuresOf(message: Message, neighbours: Neighbours | null, embedder: BuiltinEmbedder): Features {
  const features = new FeatureSet();
  const own = ownWordsOf(message.text);
  features.addMeasures('constant', 0.5, { constant: 1 });
  addWording(features, own);
  addShape(features, message.text, own);
  if (neighbours) features.addMeasures('exemplars', 2, neighbours.similarity);
  addContext(features, message, embedder);
  return features;
}
