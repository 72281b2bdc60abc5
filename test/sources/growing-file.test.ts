import { appendFileSync, renameSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { discover } from '../../src/sources/discover.ts';
import { GrowingFileReader } from '../../src/sources/input/growing-file.ts';
import { readRecords } from '../../src/sources/input/records.ts';
import { toJsonLines } from '../support/claude-log.ts';
import { Sandbox } from '../support/sandbox.ts';
import { cartFixSession } from './formats/session-script.ts';
import { LAYOUTS } from './formats/writers/index.ts';

const numberedRecords = (from: number, count: number) =>
  toJsonLines(Array.from({ length: count }, (_, at) => ({ n: from + at, text: 'é'.repeat(500) })));

function resultOrError(read: () => Iterable<unknown>): unknown {
  try {
    return [...read()];
  } catch (error) {
    return error;
  }
}

it('incremental reads match a full read, wherever the writes are split', () => {
  const path = new Sandbox().path('log');
  const pieces = [
    '{"a":"日本"}\n',
    '{"b":1}\r\n',
    '{"c":1}{"d":2}\n',
    '{"cut":"sho\n',
    '\n',
    'noise\n',
    ' \r\n',
    '\0{\0\n',
    '{\n  "e": [\n 1]\n}\n',
    '{"f":1}',
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces)), fc.integer({ min: 1, max: 20 }), (chosen, step) => {
      const bytes = Buffer.from(`\ufeff${chosen.join('')}`);
      const file = new GrowingFileReader(path);
      writeFileSync(path, '');
      for (let at = 0; at < bytes.length; at += step) {
        appendFileSync(path, bytes.subarray(at, at + step));
        expect(resultOrError(() => file.records({}))).toEqual(resultOrError(() => readRecords(path)));
      }
    }),
    { seed: 1, numRuns: 60 },
  );
});

it('parses each line only once', () => {
  const path = new Sandbox().write('log', numberedRecords(0, 50));
  const file = new GrowingFileReader(path);
  let parsed = 0;
  const options = { shortcut: () => ({ n: ++parsed }) };
  file.records(options);
  appendFileSync(path, numberedRecords(50, 2));
  expect([[...file.records(options)].length, parsed]).toEqual([52, 52]);
});

it.each([
  ['shorter', (path: string) => writeFileSync(path, numberedRecords(10, 5))],
  ['longer', (path: string) => writeFileSync(path, numberedRecords(10, 25))],
  ['with another end', (path: string) => writeFileSync(path, numberedRecords(10, 19) + numberedRecords(50, 5))],
  ['with another start', (path: string) => writeFileSync(path, numberedRecords(99, 1) + numberedRecords(11, 25))],
  ['packed', (path: string) => writeFileSync(path, gzipSync(numberedRecords(10, 25)))],
  [
    'by a rename',
    (path: string) => {
      writeFileSync(`${path}.new`, numberedRecords(10, 10) + numberedRecords(99, 1) + numberedRecords(21, 20));
      renameSync(`${path}.new`, path);
    },
  ],
])('detects a file that was rewritten: %s', (_, rewrite) => {
  const path = new Sandbox().write('log', numberedRecords(10, 20));
  const file = new GrowingFileReader(path);
  file.records({});
  rewrite(path);
  expect([...file.records({})]).toEqual([...readRecords(path)]);
});

it.each(LAYOUTS)('the $name reader does not mutate its input records', (layout) => {
  const [{ path, format, relatedFiles, part }] = discover([layout.write(new Sandbox(), cartFixSession())]).transcripts;
  const frozen = (file: string) =>
    [...readRecords(file)].map((entry) => ({
      ...entry,
      record: JSON.parse(JSON.stringify(entry.record), (_, value) => Object.freeze(value)),
    }));
  const read = (options = {}) => format.read(path, relatedFiles, { part: part?.id, ...options });
  expect(read({ records: frozen })).toEqual(read());
});
