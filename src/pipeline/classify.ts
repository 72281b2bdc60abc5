import type { Classifier } from '../signals/signal.ts';
import { type CommonOptions, withWorkspace } from './workspace.ts';

/** The classifier that `obs score` uses, with the user's own exemplars. */
export function loadClassifier(options: CommonOptions = {}): Promise<Classifier> {
  return withWorkspace(options, 'cache', async ({ engine }) => engine.classifier);
}
