import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { expect, it } from 'vitest';
import { ROOT } from '../support/sandbox.ts';

/** A folder may import from those before it. */
const ORDER = [
  'base',
  'redaction',
  'statistics',
  'session',
  'sources',
  'embedding',
  'signals',
  'tasks',
  'antipatterns',
  'assertions',
  'lessons',
  'scoring',
  'metrics',
  'config',
  'store',
  'endpoint',
  'analysis',
  'checks',
  'failures',
  'rules',
  'live',
  'autonomy',
  'pipeline',
  'render',
  'browser',
  'server',
  'cli',
  'index.ts',
];
const DOES_IO = ['sources', 'config', 'store', 'endpoint', 'pipeline', 'server', 'cli'];

const files = readdirSync(join(ROOT, 'src'), { recursive: true, encoding: 'utf8' })
  .filter((path) => path.endsWith('.ts'))
  .map((path) => ({ path, folder: path.split(sep)[0], text: readFileSync(join(ROOT, 'src', path), 'utf8') }));

function importsOf({ path, text }: (typeof files)[number]): string[] {
  return [...text.matchAll(/(?:from |import\()'(\.[^']+)'/g)].map(
    (match) => join(dirname(path), match[1]).split(sep)[0],
  );
}

it('imports run one way', () => {
  expect(files.filter(({ folder }) => !ORDER.includes(folder))).toEqual([]);
  const backwards = files.filter((file) =>
    importsOf(file).some((target) => ORDER.indexOf(target) > ORDER.indexOf(file.folder)),
  );
  expect(backwards.map(({ path }) => path)).toEqual([]);
});

it('the stages do no I/O, and only the command line prints', () => {
  const readsOrWrites = files.filter(
    ({ folder, text }) =>
      !DOES_IO.includes(folder) && /node:(?:fs|net|http|child_process)|\/store\/|\bprocess\.env/.test(text),
  );
  const prints = files.filter(({ folder, text }) => folder !== 'cli' && /\bconsole\.\w+\(|process\.std/.test(text));
  expect([...readsOrWrites, ...prints].map(({ path }) => path)).toEqual([]);
});
