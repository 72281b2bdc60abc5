import { versionIdOf } from '../../metrics/file.ts';
import { mergeStoredVersions } from '../../metrics/merge-stored.ts';
import type { SessionMetrics, SessionSummary } from '../../metrics/schema.ts';
import { isComparable } from '../../metrics/scorer.ts';
import { withoutText } from '../../metrics/transcript-text.ts';
import { isExistingPath, loadFullSession, loadSessionUnderPaths } from '../../query/lookup.ts';
import { findSurvivingTranscripts, rescoreStored } from '../../query/rescore-stored.ts';
import { loadSpendAndShipping } from '../../query/shipping.ts';
import { withTranscriptText } from '../../query/transcript-text.ts';
import { findInputs } from '../../scan/inputs.ts';
import { currentProjectMatcher, findLastSession, noLastSessionError } from '../../scan/newest.ts';
import { needsScoring } from '../../scan/store-scored.ts';
import type { SessionOrigin } from '../../store/index/origins.ts';
import { type CommonOptions, type Workspace, withWorkspace } from '../../workspace/workspace.ts';
import { type Receipt, toReceipt } from './compute/receipt.ts';

export { type Receipt, toReceipt } from './compute/receipt.ts';
export { WORK_STATUSES } from './compute/verdict.ts';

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

/** The newest stored session of this project. If there is none, a folder that is no repository may get any project's. */
function findLastStoredSession(mayBeOfAnyProject: boolean, workspace: Workspace): SessionSummary | undefined {
  const { store, projects } = workspace;
  const isInProject = currentProjectMatcher(workspace);
  const newest = (fits: (origin: SessionOrigin) => boolean): SessionSummary | undefined =>
    store.sessions({ origin: (each) => !each.isSubAgent && fits(each), hasTasks: true, newest: 1 })[0];
  const own = newest((each) => isInProject({ ...each, source: null }));
  return own ?? (mayBeOfAnyProject && !projects.current()?.isRepository ? newest(() => true) : undefined);
}

async function loadLastSession(paths: string[], workspace: Workspace): Promise<SessionMetrics> {
  const anyProject = paths.length > 0;
  const inputs = await findInputs(paths, workspace);
  const read = (await findLastSession(inputs, { anyProject }, workspace, inputs.problems))?.metrics;
  const stored = anyProject ? undefined : findLastStoredSession(!read, workspace);
  if (stored && !(read && Date.parse(read.ended_at) >= Date.parse(stored.ended_at)))
    return loadCurrentSession(versionIdOf(stored), workspace);
  if (read) return withStoredFacts(read, workspace);
  throw noLastSessionError(anyProject, workspace);
}

/** Such as test results, and the steps of sub-agents whose logs are gone. */
function withStoredFacts(metrics: SessionMetrics, workspace: Workspace): SessionMetrics {
  const versions = workspace.store.sessions({ reference: metrics.session_key });
  const stored = versions.filter(({ scorer }) => isComparable(scorer, metrics.scorer)).map((each) => each.loadStored());
  return workspace.store.withoutForgotten(mergeStoredVersions(metrics, stored));
}

/** A stored session may have gone on since it was scored. */
async function loadCurrentSession(reference: string, workspace: Workspace): Promise<SessionMetrics> {
  const session = await loadFullSession(reference, workspace);
  const hasChanged =
    !isExistingPath(reference, workspace.cwd) &&
    findSurvivingTranscripts([session]).some((each) => needsScoring(each, workspace));
  const rescored = hasChanged ? await rescoreStored(session, workspace) : null;
  return rescored ? withStoredFacts(rescored, workspace) : session;
}

/** `reference` is a session id, an id prefix or a path. Null stands for the newest session. */
export function loadReceipt(reference: string | null, options: ReceiptOptions = {}): Promise<Receipt> {
  return withWorkspace(options, 'read', async (workspace) => {
    const { paths = [] } = options;
    const found = await (reference === null
      ? loadLastSession(paths, workspace)
      : paths.length > 0
        ? loadSessionUnderPaths(reference, paths, workspace)
        : loadCurrentSession(reference, workspace));
    const session = found.scorer.profile === workspace.settings.profile ? workspace.view(found) : found;
    const shown =
      options.text === false ? withoutText(session, options.keepsPaths) : await withTranscriptText(session, workspace);
    return toReceipt(shown, options.task, loadSpendAndShipping(session, options.repo, workspace));
  });
}
