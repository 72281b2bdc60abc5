import { existsSync } from 'node:fs';
import { rescored } from '../analysis/current-view.ts';
import { type Receipt, toReceipt } from '../analysis/receipt.ts';
import { UserError } from '../base/errors.ts';
import type { SessionMetrics } from '../metrics/schema.ts';
import { withoutText } from '../metrics/transcript-text.ts';
import { readMetricsFile } from '../store/metrics-folder.ts';
import { isExistingPath, sessionAt, storedVersions, unstoredSession } from './lookup.ts';
import { type CommonOptions, type Workspace, withWorkspace } from './workspace.ts';

export interface ReceiptOptions extends CommonOptions {
  /** Only this task, counting from 1. */
  task?: number;
  /** False strips transcript text from the result. */
  text?: boolean;
}

async function findSession(reference: string, workspace: Workspace): Promise<SessionMetrics> {
  const { store, cwd, settings } = workspace;
  if (isExistingPath(reference, cwd)) return sessionAt(reference, workspace);
  const [stored] = storedVersions(reference, store.sessions().sessions, cwd);
  if (!stored) return unstoredSession(reference, workspace);
  const { source, scorer } = stored.summary;
  if (scorer.profile === settings.profile) return readMetricsFile(stored.path);
  if (existsSync(source)) return sessionAt(source, workspace);
  throw new UserError(
    `${reference}: its transcript is gone, so it cannot be scored under the ${settings.profile} profile`,
  );
}

/** The receipt of the session with this id (or the start of it) or at this path. */
export function receiptFor(reference: string, options: ReceiptOptions = {}): Promise<Receipt> {
  return withWorkspace(options, 'read', async (workspace) => {
    const found = await findSession(reference, workspace);
    const { scorer } = workspace.engine;
    const session =
      found.scorer.profile === scorer.profile ? rescored(found, scorer, workspace.settings.project_aliases) : found;
    return toReceipt(options.text === false ? withoutText(session) : session, options.task);
  });
}
