import { withoutText } from '../../metrics/transcript-text.ts';
import { loadFullSession } from '../../query/lookup.ts';
import { type CommonOptions, withWorkspace } from '../../workspace/workspace.ts';
import { type Receipt, toReceipt } from './compute.ts';

export { type Receipt, toReceipt } from './compute.ts';

export interface ReceiptOptions extends CommonOptions {
  /** Only this task, counting from 1. */
  task?: number;
  /** False strips transcript text from the result. */
  text?: boolean;
  /** @internal Without text, the paths of files still show. */
  keepsPaths?: boolean;
}

/** The receipt of the session with this id (or the start of it) or at this path. */
export function receiptFor(reference: string, options: ReceiptOptions = {}): Promise<Receipt> {
  return withWorkspace(options, 'read', async (workspace) => {
    const found = await loadFullSession(reference, workspace);
    const session = found.scorer.profile === workspace.settings.profile ? workspace.view(found) : found;
    return toReceipt(options.text === false ? withoutText(session, options.keepsPaths) : session, options.task);
  });
}
