import { statSync } from 'node:fs';
import { expect, it } from 'vitest';
import { ClaudeLog } from '../support/claude-log.ts';
import { Sandbox } from '../support/sandbox.ts';

function writeSession(sandbox: Sandbox, name: string, outputLength: number): string {
  const log = new ClaudeLog(name).user('List the files').bash('ls', 'x'.repeat(outputLength)).say('Done.');
  return sandbox.write(`logs/${name}.jsonl`, log);
}

async function sharesReported(sandbox: Sandbox, paths: string[]): Promise<(number | undefined)[]> {
  const shares: (number | undefined)[] = [];
  await sandbox.score(paths, { onProgress: (_done, _total, _activity, shareDone) => shares.push(shareDone) });
  return shares;
}

it('reports the share of the bytes that has been scored', async () => {
  const sandbox = new Sandbox();
  const paths = [writeSession(sandbox, 'a', 100_000), writeSession(sandbox, 'b', 10)];
  const [large, small] = paths.map((path) => statSync(path).size);
  expect(await sharesReported(sandbox, paths)).toEqual([0, large / (large + small), 1]);
});

it('does not count the bytes of transcripts that are already stored', async () => {
  const sandbox = new Sandbox();
  const paths = [writeSession(sandbox, 'a', 100_000), writeSession(sandbox, 'b', 10)];
  await sandbox.score(paths.slice(0, 1));
  expect(await sharesReported(sandbox, paths)).toEqual([0, 0, 1]);
});
