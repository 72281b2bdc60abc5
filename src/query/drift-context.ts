import { existsSync } from 'node:fs';
import type { DriftContext, RulesRevision } from '../analysis/confounders.ts';
import type { Selection } from '../analysis/selection.ts';
import { errorMessageOf } from '../base/errors.ts';
import { getOrCompute } from '../base/once.ts';
import { nearestFolderWith } from '../config/locations.ts';
import { isLocalPath } from '../config/project-folders.ts';
import { Repository } from '../git/repository.ts';
import type { SessionSummary } from '../metrics/schema.ts';
import { isInFolder } from '../session/folder-spelling.ts';
import { findProjectAlias, inferProject } from '../session/project.ts';
import type { Workspace } from '../workspace/workspace.ts';

const RULES_FILE_PATHSPECS = [
  '**/CLAUDE.md',
  '**/AGENTS.md',
  '**/GEMINI.md',
  '.claude/rules/**',
  '.cursorrules',
  '.cursor/rules/**',
  '.github/copilot-instructions.md',
].map((glob) => `:(glob)${glob}`);

/** Matches by folder, or by project name for metrics from another machine. */
export function ranInRepository(
  { project, project_path, project_remote }: Pick<SessionSummary, 'project' | 'project_path' | 'project_remote'>,
  repository: string,
  { settings, projects }: Workspace,
): boolean {
  const here = inferProject(repository, null);
  if (!here?.path) return false;
  if (project_path !== null && isInFolder(project_path, here.path)) return true;
  const local = projects.projectContaining(repository);
  if (local?.isRepository && local.owns({ project, project_path, project_remote })) return true;
  const alias = findProjectAlias(here, settings.project_aliases);
  return alias === undefined ? !local?.isRepository && project === here.name : project === alias;
}

function findRepositoryFolder(session: SessionSummary, workspace: Workspace): string | null {
  const here = nearestFolderWith('.git', workspace.cwd);
  if (here !== null && ranInRepository(session, here, workspace)) return here;
  const folder = session.project_path;
  return isLocalPath(folder) && existsSync(folder) ? nearestFolderWith('.git', folder) : null;
}

/** Runs git lazily, only when there is a change to explain, and once per repository. */
export function createDriftContext({ scorerOf }: Selection, workspace: Workspace): DriftContext {
  const revisionCache = new Map<string, RulesRevision[]>();
  const read = (folder: string): RulesRevision[] => {
    try {
      const repository = new Repository(folder, workspace.env);
      // In a shallow clone, the first commit appears to add every file.
      if (!repository.isShallow()) return repository.listRevisions(RULES_FILE_PATHSPECS);
      workspace.warn(`${folder}: a shallow clone, so changes of its rules files are not seen`);
    } catch (error) {
      workspace.warn(`${folder}: changes of its rules files are not seen: ${errorMessageOf(error)}`);
    }
    return [];
  };
  return {
    scorer: workspace.engine.scorer,
    scorerOf,
    revisionsFor(session: SessionSummary): RulesRevision[] {
      const folder = findRepositoryFolder(session, workspace);
      return folder === null ? [] : getOrCompute(revisionCache, folder, () => read(folder));
    },
  };
}
