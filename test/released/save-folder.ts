import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { packageVersion } from '../../src/workspace/package-files.ts';
import { ROOT, Sandbox } from '../support/sandbox.ts';
import { populateDataFolder, readStoredData } from './scenario.ts';

// This script runs under vitest because the sandbox and the mock endpoint clean up through its hooks.
it("saves this version's data folder", async () => {
  const folder = join(ROOT, 'test/released/folders', packageVersion());
  expect(existsSync(folder), `${folder} exists; remove it first, but only if this version is unreleased`).toBe(false);
  const sandbox = new Sandbox();
  await populateDataFolder(sandbox);
  const stored = await readStoredData(sandbox);
  expect(stored.errors).toEqual([]);
  cpSync(sandbox.folder, folder, { recursive: true });
  writeFileSync(join(folder, 'expected.json'), `${JSON.stringify(stored, null, 2)}\n`);
});
