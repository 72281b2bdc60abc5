import { expect, it } from 'vitest';
import { loadSettings } from '../../src/config/settings.ts';
import { settingsJsonSchema } from '../../src/index.ts';
import { Sandbox } from '../support/sandbox.ts';

it('merges settings per key: flags, then environment variables, then the nearest project file, then the user file', () => {
  const sandbox = new Sandbox();
  sandbox.write('data/obs.config.json', JSON.stringify({ target: 0.1, antipatterns: { retry_loop: false } }));
  sandbox.write('obs.config.json', JSON.stringify({ target: 0.9 }));
  sandbox.write(
    'shop/obs.config.json',
    `\ufeff${JSON.stringify({ target: 0.2, antipatterns: { edit_churn: false } })}\r\n`,
  );
  const load = (overrides: object, env: object) =>
    loadSettings(overrides, { ...sandbox.env, ...env }, sandbox.path('shop/src'));
  expect(load({}, {})).toMatchObject({ target: 0.2, antipatterns: { retry_loop: false, edit_churn: false } });
  expect(load({}, { OBS_TARGET: '0.3' }).target).toBe(0.3);
  expect(load({ target: 0.4 }, { OBS_TARGET: '0.3' }).target).toBe(0.4);
  expect(() => load({}, { OBS_PROFILE: 'best' })).toThrow(/^OBS_PROFILE: "profile"/);
});

it('scales the weights to sum to 1', () => {
  const { env, folder } = new Sandbox();
  expect(loadSettings({ weights: { intent_alignment: 1.35 } }, env, folder).weights).toMatchObject({
    intent_alignment: 0.675,
    token_efficiency: 0.125,
  });
});

it.each([
  ['{"target": 75}', '"target"'],
  ['{"wieghts": {}}', 'unknown key "wieghts"'],
  ['{"weights": {"speed": 1}}', 'unknown key "weights.speed"'],
  ['{"antipatterns": {"retry_lop": false}}', 'unknown key "antipatterns.retry_lop"'],
  ['{"antipatterns": {"retry_loop": {"limit": "3"}}}', '"antipatterns.retry_loop.limit"'],
  ['{"custom_rules": [{"id": "mine"}]}', '"custom_rules.0": give at least one'],
  ['{"base_url": "http://127.0.0.1:9"}', 'a project\'s settings cannot set "base_url"'],
  ['{"chat_base_url": "http://127.0.0.1:9"}', 'a project\'s settings cannot set "chat_base_url"'],
  ['{"embedder": "openai"}', 'a project\'s settings cannot set "embedder"'],
  ['{"target": 0,5}', 'line 1: not valid JSON: a key in double quotes is missing; a decimal takes a point'],
  ['{"guards": [],\n"guards": []}', 'line 2: "guards" appears twice'],
  ['{"guards": [{"metric": "fitness", "min": 0.9, "min": 0}]}', 'line 1: "min" appears twice'],
  [String.raw`{"assertions": [{"never": "\bnpm\b"}]}`, '"assertions.0.never": JSON reads a single backslash'],
  [
    String.raw`{"assertions": [{"not_touched": "src\tests"}]}`,
    '"assertions.0.not_touched": JSON reads a single backslash',
  ],
  [
    String.raw`{"custom_rules": [{"id": "a", "command": "bin\run"}]}`,
    '"custom_rules.0.command": JSON reads a single backslash',
  ],
  [String.raw`{"assertions": [{"never": "\d+"}]}`, 'line 1: not valid JSON: a single backslash'],
  [
    '{"custom_rules": [{"id": "a", "tool": "x"}, {"id": "a", "tool": "y"}]}',
    '"custom_rules": two rules have the same id',
  ],
  [Buffer.from('{"assertions": [{"never": "café"}]}', 'latin1'), 'not UTF-8'],
  [Buffer.from('\ufeff{}', 'utf16le'), 'not UTF-8'],
  ['['.repeat(50), 'line 1: nested more than 20 levels deep'],
])('reports the file and the problem for the settings %s', (content, fault) => {
  const sandbox = new Sandbox();
  const path = sandbox.write('obs.config.json', content);
  expect(() => loadSettings({}, sandbox.env, sandbox.folder)).toThrow(`${path}: ${fault}`);
});

it('accepts comments, trailing commas and a byte order mark', () => {
  const sandbox = new Sandbox();
  sandbox.write('obs.config.json', '\ufeff{\r\n  // Agreed in March.\r\n  "target": 0.8, /* for now */\r\n}\r\n');
  expect(loadSettings({}, sandbox.env, sandbox.folder).target).toBe(0.8);
});

it('generates a JSON Schema for the settings', () => {
  expect(settingsJsonSchema()).toMatchObject({ additionalProperties: false, properties: { target: { maximum: 1 } } });
});
