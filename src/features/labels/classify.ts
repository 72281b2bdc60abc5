import { withLabelOverrides } from '../../signals/labels.ts';
import type { Classifier } from '../../signals/signal.ts';
import { type CommonOptions, type Workspace, withWorkspace } from '../../workspace/workspace.ts';

export interface ClassifyOptions extends CommonOptions {
  /** False leaves out the user's labels. */
  labels?: boolean;
}

/** The classifier behind the user's reports: with their exemplars and labels. */
export function withClassifier<Result>(
  options: ClassifyOptions,
  use: (classifier: Classifier, workspace: Workspace) => Promise<Result>,
): Promise<Result> {
  return withWorkspace(options, 'cache', async (workspace) => {
    const { classifier } = await workspace.engine.modelsFor();
    return use(options.labels === false ? classifier : withLabelOverrides(classifier, workspace.labels()), workspace);
  });
}
