import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { packageVersion } from '../../src/workspace/package-files.ts';
import { ROOT, Sandbox } from '../support/sandbox.ts';
import { populateDataFolder, readStoredData } from './scenario.ts';
import { currentSurface, missingFrom, PINNED_FILE, pinnedSurface } from './surface.ts';

const folder = join(ROOT, 'test/released/folders', packageVersion());
const write = (path: string, value: object) => writeFileSync(path, `${JSON.stringify(value, null, 2)}\n`);

it('adds what is new to the pinned surface, unless something was lost', async () => {
  const current = await currentSurface();
  expect(missingFrom(current, pinnedSurface())).toEqual([]);
  write(PINNED_FILE, current);
});

it.skipIf(existsSync(folder))("keeps a new version's data folder", async () => {
  const sandbox = new Sandbox();
  await populateDataFolder(sandbox);
  const stored = readStoredData(sandbox);
  expect(stored.errors).toEqual([]);
  cpSync(sandbox.folder, folder, { recursive: true });
  write(join(folder, 'expected.json'), stored);
});
