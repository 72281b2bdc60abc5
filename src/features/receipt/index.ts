import { withoutText } from '../../metrics/transcript-text.ts';
import { loadFullSession, loadSessionUnderPaths } from '../../query/lookup.ts';
import { loadSpendAndShipping } from '../../query/shipping.ts';
import { type CommonOptions, withWorkspace } from '../../workspace/workspace.ts';
import { type Receipt, toReceipt } from './compute.ts';

export { type Receipt, toReceipt } from './compute.ts';

export interface ReceiptOptions extends CommonOptions {
  /** Transcripts, metrics files or folders to find the session in. If omitted, it is found in the stored metrics. */
  paths?: string[];
  /** Only this task, counting from 1. */
  task?: number;
  /** The git repository to look for its commits in, instead of the session's own folder. */
  repo?: string;
  /** False strips transcript text from the result. */
  text?: boolean;
  /** @internal Keeps file paths when text is removed. */
  keepsPaths?: boolean;
}

/** `reference` is a session id, an id prefix or a path. */
export function loadReceipt(reference: string, options: ReceiptOptions = {}): Promise<Receipt> {
  return withWorkspace(options, 'read', async (workspace) => {
    const { paths = [] } = options;
    const found = await (paths.length > 0
      ? loadSessionUnderPaths(reference, paths, workspace)
      : loadFullSession(reference, workspace));
    const session = found.scorer.profile === workspace.settings.profile ? workspace.view(found) : found;
    const spendAndShipping = loadSpendAndShipping(session, options.repo, workspace);
    return toReceipt(
      options.text === false ? withoutText(session, options.keepsPaths) : session,
      options.task,
      spendAndShipping,
    );
  });
}
