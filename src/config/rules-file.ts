import { accessSync, constants, existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { causeOf, errorCode, UserError } from '../base/errors.ts';
import { nearestFolderWith } from './locations.ts';
import { writeWhole } from './write-file.ts';

const [CLAUDE, AGENTS] = ['CLAUDE.md', 'AGENTS.md'];

/** Null for a file that is not there yet. */
export function readRulesFile(path: string): Buffer | null {
  let content: Buffer;
  try {
    content = readFileSync(path);
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return null;
    throw new UserError(`${path}: ${causeOf(error)}`);
  }
  if (content.includes(0)) throw new UserError(`${path}: not UTF-8 text, and so left as it is; save it as UTF-8`);
  return content;
}

export function writeRulesFile(path: string, content: Buffer): void {
  try {
    // Writing beside it and renaming would get round a file's being read-only.
    if (existsSync(path)) accessSync(path, constants.W_OK);
  } catch (error) {
    throw new UserError(`cannot write ${path}: ${causeOf(error)}`);
  }
  writeWhole(path, content);
}

/** The nearest rules file within the repository, or else the one to create at its root. */
export function rulesFileFor(workingFolder: string, isForClaude: boolean): string {
  const root = nearestFolderWith('.git', workingFolder) ?? workingFolder;
  const names = isForClaude ? [CLAUDE, join('.claude', CLAUDE), AGENTS] : [AGENTS, CLAUDE];
  for (let folder = workingFolder; ; folder = dirname(folder)) {
    const found = names.map((name) => join(folder, name)).find((path) => existsSync(path));
    const importsAgents =
      found !== undefined &&
      /^@(?:\.\/)?AGENTS\.md\s*$/m.test(new TextDecoder().decode(readRulesFile(found) ?? undefined));
    if (found) return importsAgents && existsSync(join(folder, AGENTS)) ? join(folder, AGENTS) : found;
    if (folder === root) return join(root, names[0] as string);
  }
}
