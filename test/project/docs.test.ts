import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { sessionRowSchema, taskRowSchema } from '../../src/analysis/row-schema.ts';
import { ANTIPATTERNS } from '../../src/antipatterns/registry.ts';
import { settingsSchema } from '../../src/config/schema.ts';
import { METRIC_NAMES } from '../../src/features/check/compute/guard-metrics.ts';
import { ROUTES } from '../../src/server/api.ts';
import { stepsOf } from '../../src/session/session.ts';
import { toJsonLines } from '../support/claude-log.ts';
import { codeBlocksIn, PAGES, readPage } from '../support/manual.ts';
import { ROOT, Sandbox } from '../support/sandbox.ts';
import { angrySession } from '../support/scoring.ts';

const firstBlockIn = (page: string, language: string) => codeBlocksIn(page, language)[0];

it('every antipattern has a section in the manual', () => {
  const sections = [...readPage('docs/score.md').matchAll(/^### `(\w+)`$/gm)].map((match) => match[1]);
  expect(sections).toEqual(ANTIPATTERNS.map(({ id }) => id));
});

it.each(['docs/settings.md', 'docs/score.md', 'docs/ci.md', 'docs/teams.md'])(
  'the settings in %s are valid',
  (page) => {
    expect(settingsSchema.safeParse(JSON.parse(firstBlockIn(page, 'json'))).error).toBeUndefined();
  },
);

it('every guard metric is documented', () => {
  const [, section] = readPage('docs/ci.md').split(/^### Metrics|^## Assertions/m);
  const words = new Set(section.match(/\w+/g));
  expect(METRIC_NAMES.filter((name) => !name.split('.').every((part) => words.has(part)))).toEqual([]);
});

it('the chat example scores, and every key of its metrics is documented', async () => {
  const sandbox = new Sandbox();
  const { sessions } = await sandbox.score([sandbox.write('run.jsonl', firstBlockIn('docs/formats.md', 'jsonl'))]);
  expect(sessions).toMatchObject([
    { agent: 'inhouse', project: 'shop', task_metrics: [{ outcome: 'completed', tool_calls: 1 }] },
  ]);
  const keys = [sessions[0], sessions[0].totals, sessions[0].task_metrics[0]].flatMap(Object.keys);
  expect(keys.filter((key) => !readPage('docs/data.md').includes(`\`${key}\``))).toEqual([]);
});

it.each([...PAGES, 'CHANGELOG.md'])('%s has no broken links', (page) => {
  const anchorsOf = (path: string) =>
    [...readPage(path).matchAll(/^#+ (.+)$/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = [...readPage(page).matchAll(/\]\(([^)#]*)(?:#([^)]+))?\)/g)].filter(([, file, anchor]) => {
    const target = file ? join(dirname(page), file) : page;
    return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

it('the files that the contributing page names exist', () => {
  const paths = readPage('docs/contributing.md').match(/(?<=`)(?:src|test)\/[\w./-]+(?=`)/g);
  expect(paths.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
});

it('every watch event and its keys are documented', async () => {
  const sandbox = new Sandbox();
  const { stdout } = await sandbox.obs(['watch', sandbox.write('live.jsonl', angrySession('one')), '--once']);
  const events = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const words = events.flatMap((each) => [each.event, ...(each.event === 'finding' ? [] : Object.keys(each))]);
  expect(words).toContain('alert');
  expect(words.filter((word) => !new RegExp(`\`${word}[\`:]`).test(readPage('docs/live.md')))).toEqual([]);
});

it('every column of an export, and every route and parameter of the API, is documented', () => {
  const undocumented = (page: string, names: string[]) =>
    names.filter((name) => !readPage(page).includes(`\`${name}\``));
  expect(undocumented('docs/data.md', Object.keys({ ...sessionRowSchema.shape, ...taskRowSchema.shape }))).toEqual([]);
  expect(
    undocumented(
      'docs/api.md',
      ROUTES.flatMap(({ path, parameters }) => [path, ...Object.keys(parameters.shape)]),
    ),
  ).toEqual([]);
});

it('the example format and antipattern in the contributing page work', async () => {
  const sandbox = new Sandbox();
  const load = (name: string, folder: string) => {
    const example = codeBlocksIn('docs/contributing.md', 'ts').find((block) => block.includes(`export const ${name}:`));
    const source = example.replace(/(?<=from ')\.[^']+/g, (path) => join(ROOT, 'src', folder, path));
    return import(sandbox.write(`${folder}.ts`, source));
  };
  const [{ longSleeps }, { acme }] = [await load('longSleeps', 'antipatterns'), await load('acme', 'sources')];
  const sleeps = ['a', 'b', 'c', 'd'].flatMap((id) => [
    { acme_event: 'call', id, tool: 'bash', input: { command: 'sleep 30' } },
    { acme_event: 'result', id, text: '' },
  ]);
  const records = [
    { acme_event: 'prompt', id: 'p', text: 'Deploy it' },
    ...sleeps,
    { acme_event: 'reply', id: 'r', text: 'Done.' },
  ];
  const { events } = acme.read(sandbox.write('run.jsonl', toJsonLines(records)), []);
  const ids = events.filter(({ kind }) => kind !== 'step').map(({ id }) => id);
  expect(ids).toEqual(Array(6).fill(expect.stringMatching(/^[0-9a-f]{16}$/)));
  const steps = stepsOf(events);
  expect(steps.map(({ status }) => status)).toEqual(['ok', 'ok', 'ok', 'ok']);
  expect(longSleeps.detect({ steps }, longSleeps.defaults)).toMatchObject([{ actual: 4, limit: 3 }]);
});
