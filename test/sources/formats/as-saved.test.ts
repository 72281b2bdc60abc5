import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { type SessionMetrics, scoreSession } from '../../../src/index.ts';
import { toJsonLines } from '../../support/claude-log.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { cartFixSession, type Fields } from './session-script.ts';
import { WRITERS } from './writers/index.ts';
import { asZstd } from './zstd.ts';

const ISO_TIME = /"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3})Z?"/g;
const withTimes = (as: (time: number) => string) => (records: Fields[]) =>
  toJsonLines(records).replace(ISO_TIME, (_, time) => as(Date.parse(`${time}Z`)));
const pretty = (record: unknown) => `${JSON.stringify(record, null, 2)}\n`;

const SAVE_VARIANTS: [string, (records: Fields[]) => string | Buffer][] = [
  ['CRLF', (records) => toJsonLines(records).replaceAll('\n', '\r\n')],
  ['a byte-order mark', (records) => `\ufeff${toJsonLines(records)}`],
  ['blank lines', (records) => `\n${toJsonLines(records).replaceAll('\n', '\n \t\n')}`],
  ['no final newline', (records) => toJsonLines(records).trimEnd()],
  ['all objects on one line', (records) => toJsonLines(records).replaceAll('\n', '')],
  ['pretty-printed objects', (records) => records.map(pretty).join('')],
  [
    'all of that from Windows',
    (records) => `\ufeff${records.map(pretty).join('\n').replaceAll('\n', '\r\n').trimEnd()}`,
  ],
  ['one list', pretty],
  [
    'escapes for U+2028 and all else',
    (records) =>
      toJsonLines(records).replace(/[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  ],
  ['offsets', withTimes((time) => `"${new Date(time + 330 * 60_000).toISOString().replace('Z', '+05:30')}"`)],
  ['epoch seconds', withTimes((time) => String(time / 1000))],
  ['epoch milliseconds', withTimes(String)],
  ['gzip', (records) => gzipSync(toJsonLines(records))],
  ['zstd', (records) => asZstd(Buffer.from(toJsonLines(records)))],
];

/** Drops fields that may vary: line numbers depend on the layout, and a log without timestamps uses the file's time. */
function comparableMetrics(metrics: SessionMetrics): unknown {
  const varies = metrics.time_source === 'file' ? /^(?:lines?|why|source|\w+ed_at)$/ : /^(?:lines?|why|source)$/;
  return JSON.parse(JSON.stringify(metrics, (key, value) => (varies.test(key) ? undefined : value)));
}

describe.each(WRITERS)('%s', (_, writer) => {
  const work = cartFixSession().ask('No, the 合计 is\u2028still wrong 🙁').say('I see\u2029why.');
  const records = writer.records(work);
  const saveAndScore = (content: string | Buffer, folder = '') => {
    const sandbox = new Sandbox();
    return scoreSession(sandbox.write(folder + writer.path(work), content), sandbox.options);
  };

  it('gives the same metrics for any line ending, JSON layout, time format or compression', async () => {
    const clean = comparableMetrics(await saveAndScore(toJsonLines(records)));
    for (const [variant, save] of SAVE_VARIANTS)
      expect(comparableMetrics(await saveAndScore(save(records))), variant).toEqual(clean);
    expect(comparableMetrics(await saveAndScore(toJsonLines(records), 'my logs/日志 é [1] #2/'))).toEqual(clean);
  });

  it('gives an encoding error for a file that is not UTF-8', async () => {
    const text = toJsonLines(writer.records(cartFixSession().say('Voilà, café.')));
    await expect(saveAndScore(Buffer.from(`\ufeff${text}`, 'utf16le'))).rejects.toThrow(/UTF-16.*UTF-8/);
    await expect(saveAndScore(Buffer.from(text.replace(/\}\n/g, ',"é":1}\n'), 'latin1'))).rejects.toThrow('not UTF-8');
  });

  // A layout that is one JSON document is not written line by line.
  if (records.length > 1)
    it('counts a half-written last line as malformed, and reads the rest', async () => {
      const [clean, cut] = [
        await saveAndScore(toJsonLines(records)),
        await saveAndScore(`${toJsonLines(records)}{"type":"assis`),
      ];
      expect(cut.totals).toEqual({ ...clean.totals, malformed_lines: 1 });
    });
});
