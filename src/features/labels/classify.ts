import { withLabelOverrides } from '../../signals/labels.ts';
import type { Classifier } from '../../signals/signal.ts';
import { type CommonOptions, type Workspace, withWorkspace } from '../../workspace/workspace.ts';

export interface ClassifyOptions extends CommonOptions {
  /** False ignores the user's labels. */
  labels?: boolean;
}

/** Provides the same classifier that reports use, including the user's exemplars and labels. */
export function withClassifier<Result>(
  options: ClassifyOptions,
  use: (classifier: Classifier, workspace: Workspace) => Promise<Result>,
): Promise<Result> {
  return withWorkspace(options, 'cache', async (workspace) => {
    const { classifier } = await workspace.engine.modelsFor();
    return use(options.labels === false ? classifier : withLabelOverrides(classifier, workspace.labels()), workspace);
  });
}
