import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { nearestFolderWith } from './locations.ts';
import { readUserFile } from './user-file.ts';

const [CLAUDE, AGENTS] = ['CLAUDE.md', 'AGENTS.md'];

/**
 * The nearest rules file in the repository. If there is none, the path at the repository root where one should be
 * created.
 */
export function rulesFileFor(workingFolder: string, isForClaude: boolean): string {
  const root = nearestFolderWith('.git', workingFolder) ?? workingFolder;
  const names = isForClaude ? [CLAUDE, join('.claude', CLAUDE), AGENTS] : [AGENTS, CLAUDE];
  for (let folder = workingFolder; ; folder = dirname(folder)) {
    const found = names.map((name) => join(folder, name)).find((path) => existsSync(path));
    const importsAgents =
      found !== undefined && /^@(?:\.\/)?AGENTS\.md\s*$/m.test(readUserFile(found)?.trimStart() ?? '');
    if (found) return importsAgents && existsSync(join(folder, AGENTS)) ? join(folder, AGENTS) : found;
    if (folder === root) return join(root, names[0] as string);
  }
}
