import type { BuiltinEmbedder } from '../embedding/builtin.ts';
import { addContextFeatures } from './context-features.ts';
import { FeatureSet, type FeatureVector } from './feature-set.ts';
import { splitTypedAndPasted } from './message-parts.ts';
import type { Message } from './signal.ts';
import { addShapeFeatures, addWordingFeatures } from './wording-features.ts';

/** The input to the built-in model. Refit the model after changing any feature. */
export function extractMessageFeatures(message: Message, embedder: BuiltinEmbedder): FeatureVector {
  const features = new FeatureSet();
  const parts = splitTypedAndPasted(message.text);
  features.addValues('constant', 0.5, { constant: 1 });
  addWordingFeatures(features, parts);
  addShapeFeatures(features, message.text, parts);
  addContextFeatures(features, message, embedder);
  return features;
}
