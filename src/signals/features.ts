import type { BuiltinEmbedder } from '../embedding/builtin.ts';
import { addContext } from './context-features.ts';
import { FeatureSet, type Features } from './feature-set.ts';
import { ownWordsOf } from './own-words.ts';
import type { Message } from './signal.ts';
import { addShape, addWording } from './wording-features.ts';

/** The built-in model's input. Refit after any change to what goes into it. */
export function featuresOf(message: Message, embedder: BuiltinEmbedder): Features {
  const features = new FeatureSet();
  const own = ownWordsOf(message.text);
  features.addMeasures('constant', 0.5, { constant: 1 });
  addWording(features, own);
  addShape(features, message.text, own);
  addContext(features, message, embedder);
  return features;
}
