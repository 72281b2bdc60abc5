import { type Receipt, toReceipt } from '../analysis/receipt.ts';
import { UserError } from '../base/errors.ts';
import { containsSession } from '../metrics/file.ts';
import type { SessionMetrics } from '../metrics/schema.ts';
import { isComparable, isUpToDate } from '../metrics/scorer.ts';
import { withoutText } from '../metrics/transcript-text.ts';
import { readMetricsFile } from '../store/metrics-folder.ts';
import { findUnstoredSession, isExistingPath, rescoreStored, sessionAt, storedVersions } from './lookup.ts';
import { type CommonOptions, type Workspace, withWorkspace } from './workspace.ts';

export interface ReceiptOptions extends CommonOptions {
  /** Only this task, counting from 1. */
  task?: number;
  /** False strips transcript text from the result. */
  text?: boolean;
  /** @internal Without text, the paths of files still show. */
  keepsPaths?: boolean;
}

/** As in reports, a stored session that another scorer made is scored again if its transcript still holds all of it. */
export async function loadFullSession(reference: string, workspace: Workspace): Promise<SessionMetrics> {
  const { store, cwd, engine } = workspace;
  if (isExistingPath(reference, cwd)) return sessionAt(reference, workspace);
  const versions = storedVersions(reference, store.sessions(), cwd);
  const [fullest] = versions;
  if (!fullest) return findUnstoredSession(reference, workspace);
  const upToDate = versions.find(
    ({ summary }) =>
      isUpToDate(summary.scorer, workspace.engines.of(summary).scorer) && containsSession(summary, fullest.summary),
  );
  if (upToDate) return readMetricsFile(upToDate.path);

  const fresh = await rescoreStored(fullest.summary, workspace);
  if (fresh) return fresh;
  const older = versions.find(({ summary }) => isComparable(summary.scorer, engine.scorer));
  if (older) return readMetricsFile(older.path);
  const { profile, embedder } = fullest.summary.scorer;
  throw new UserError(
    `${reference}: its transcript is gone, and it was scored with the ${profile} profile and embedder ${embedder}; choose those to see it`,
  );
}

/** The receipt of the session with this id (or the start of it) or at this path. */
export function receiptFor(reference: string, options: ReceiptOptions = {}): Promise<Receipt> {
  return withWorkspace(options, 'read', async (workspace) => {
    const found = await loadFullSession(reference, workspace);
    const session = found.scorer.profile === workspace.settings.profile ? workspace.view(found) : found;
    return toReceipt(options.text === false ? withoutText(session, options.keepsPaths) : session, options.task);
  });
}
