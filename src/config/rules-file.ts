import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { nearestFolderWith } from './locations.ts';
import { readSettingsOrRulesFile } from './user-file.ts';

const [CLAUDE_MD, AGENTS_MD] = ['CLAUDE.md', 'AGENTS.md'];

/**
 * The nearest rules file in the repository. If there is none, the path at the repository root where one should be
 * created.
 */
export function chooseRulesFilePath(workingFolder: string, isForClaude: boolean): string {
  const root = nearestFolderWith('.git', workingFolder) ?? workingFolder;
  const names = isForClaude ? [CLAUDE_MD, join('.claude', CLAUDE_MD), AGENTS_MD] : [AGENTS_MD, CLAUDE_MD];
  for (let folder = workingFolder; ; folder = dirname(folder)) {
    const found = names.map((name) => join(folder, name)).find((path) => existsSync(path));
    const importsAgents =
      found !== undefined && /^@(?:\.\/)?AGENTS\.md\s*$/m.test(readSettingsOrRulesFile(found)?.trimStart() ?? '');
    if (found) return importsAgents && existsSync(join(folder, AGENTS_MD)) ? join(folder, AGENTS_MD) : found;
    if (folder === root) return join(root, names[0] as string);
  }
}
