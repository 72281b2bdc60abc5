import type { BuiltinEmbedder } from '../embedding/builtin.ts';
import { addContextFeatures } from './context-features.ts';
import { FeatureSet, type FeatureVector } from './feature-set.ts';
import { type MessageReading, readMessage } from './message-reading.ts';
import { addPurposeFeatures } from './purpose-features.ts';
import { addRoleFeatures } from './role-features.ts';
import type { Message } from './signal.ts';
import { addShapeFeatures, addWordingFeatures } from './wording-features.ts';

/** The input to the built-in model. Refit the model after changing any feature. */
export function extractMessageFeatures(
  message: Message,
  embedder: BuiltinEmbedder,
  reading: MessageReading = readMessage(message.text),
): FeatureVector {
  const features = new FeatureSet();
  features.addValues('constant', 0.5, { constant: 1 });
  addWordingFeatures(features, reading);
  addShapeFeatures(features, message.text, reading);
  addPurposeFeatures(features, reading);
  addRoleFeatures(features, message.text, reading);
  addContextFeatures(features, message, embedder);
  return features;
}
