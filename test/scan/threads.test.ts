import { truncateSync } from 'node:fs';
import { expect, it } from 'vitest';
import { defaultThreadCount } from '../../src/scan/threads.ts';
import { chat } from '../../src/sources/chat/index.ts';
import { Sandbox } from '../support/sandbox.ts';

function transcriptsOf(megabytes: number[]) {
  const sandbox = new Sandbox();
  return megabytes.map((size, at) => {
    const path = sandbox.write(`${at}.jsonl`, '');
    truncateSync(path, size * 1e6);
    return { path, format: chat, relatedFiles: [] };
  });
}

it.each([
  [[1, 1, 1], 8, 1],
  [[100, 1], 8, 1],
  [[25, 25], 8, 2],
  [[25, 25, 25, 25, 25, 25], 8, 4],
  [[25, 25, 25], 2, 2],
])('transcripts of %j MB on %i cores get %i threads', (megabytes, cores, threads) => {
  expect(defaultThreadCount(transcriptsOf(megabytes), cores)).toBe(threads);
});

it('spreads the sessions of one database across threads', () => {
  const [database] = transcriptsOf([60]);
  expect(defaultThreadCount([database, { ...database }, { ...database }], 8)).toBe(3);
});
