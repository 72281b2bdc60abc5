import { randomBytes } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { scoreSession } from '../../../src/index.ts';
import { checkSkippedLines, MAX_RECORD_BYTES } from '../../../src/sources/input/limits.ts';
import { toJsonLines } from '../../support/claude-log.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { goodSession, metricsOf, startSession } from '../../support/scoring.ts';
import { cartFixSession } from './session-script.ts';
import { codexStream } from './writers/codex.ts';
import { zstdBomb } from './zstd.ts';

const good = String(goodSession('a'));

function scoreContent(content: string | Buffer) {
  const sandbox = new Sandbox();
  return scoreSession(sandbox.write('log', content), sandbox.options);
}

describe('input limits', () => {
  it('rejects a record over 128 MiB', async () => {
    const sandbox = new Sandbox();
    const path = sandbox.write('a.jsonl', `${good}{"type":"user","text":"`);
    appendFileSync(path, Buffer.alloc(MAX_RECORD_BYTES, 'a'));
    await expect(scoreSession(path, sandbox.options)).rejects.toThrow('line 9 starts a record of over 128 MiB');
  });

  it.each([
    ['on one line', ''],
    ['on many', '\n'],
  ])('rejects JSON that is nested too deeply %s', async (_, gap) => {
    const nested = `${`[${gap}`.repeat(20_000)}${']'.repeat(20_000)}`;
    await expect(scoreContent(good.replace('"npm test"', nested))).rejects.toThrow('nested more than 500 levels');
  });

  it.each([
    ['zstd', () => zstdBomb(100_000, ' ')],
    ['gzip', () => gzipSync(Buffer.concat([Buffer.from(good), Buffer.alloc(70 << 20, ' ')]))],
  ])('rejects a %s decompression bomb', async (_, compressed) => {
    await expect(scoreContent(compressed())).rejects.toThrow('unpacks to over 200 times its size');
  });

  it('applies the compression ratio limit to the whole file, not just its start', async () => {
    const blank = Buffer.alloc(66 << 20, '\n');
    const compressed = gzipSync(
      Buffer.concat([Buffer.from(good), blank, Buffer.from(randomBytes(1 << 20).toString('hex'))]),
    );
    expect((await scoreContent(compressed)).totals).toMatchObject({ tool_calls: 3, malformed_lines: 1 });
    compressed.writeUInt32LE(3 * 2 ** 30, compressed.length - 4);
    await expect(scoreContent(compressed)).rejects.toThrow('unpacks to over 2048 MiB');
  });

  it('rejects a file with too many skipped lines', async () => {
    await expect(scoreContent(good + '{"\n'.repeat(100_001))).rejects.toThrow('over 100000 damaged lines');
    expect(() => checkSkippedLines(5_000_000, 100_000)).not.toThrow();
    expect(() => checkSkippedLines(5_000_001, 0)).toThrow('over 5000000 lines are not records');
  });

  it('rejects a truncated gzip file', async () => {
    const compressed = gzipSync(good);
    await expect(scoreContent(compressed.subarray(0, compressed.length - 100))).rejects.toThrow(
      'a gzip file that is damaged or cut short',
    );
  });
});

describe('standard input', () => {
  it('accepts a plain or gzipped stream with --intent', async () => {
    const stream = toJsonLines(codexStream.records(cartFixSession()));
    for (const input of [stream, gzipSync(stream), `Reading prompt from stdin...\n${stream}`]) {
      const { status, stdout } = await new Sandbox().obs(['score', '-', '--intent', 'Round the total', '--json'], {
        input: input as string,
      });
      expect([status, JSON.parse(stdout).sessions]).toMatchObject([
        0,
        [{ source: '-', agent: 'codex', task_metrics: [{ user_intent: 'Round the total', outcome: 'verified' }] }],
      ]);
    }
  });

  it('exits 2 when empty', async () => {
    expect(await new Sandbox().obs(['score', '-'])).toMatchObject({ status: 2, stderr: 'obs: -: the file is empty\n' });
  });
});

it("skips Claude Code's duplicate toolUseResult field, whatever characters it contains", async () => {
  const withCopy = (toolUseResult: unknown) =>
    startSession().bash('ls', 'cart.ts', { extra: { toolUseResult } }).say('One file.');
  const plain = await metricsOf(withCopy(undefined));
  for (const stdout of ['}', '\\', '"}{', '\\"', '"toolUseResult":{', 'é日']) {
    const metrics = await metricsOf(withCopy({ stdout: stdout.repeat(2000), inner: [{ toolUseResult: {} }] }));
    expect([metrics.totals, metrics.task_metrics]).toEqual([plain.totals, plain.task_metrics]);
  }
});
