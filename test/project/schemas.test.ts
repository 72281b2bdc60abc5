import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { describe, expect, it } from 'vitest';
import * as z from 'zod';
import { sessionRowSchema, taskRowSchema } from '../../src/analysis/row-schema.ts';
import { listSessions, listTasks, settingsJsonSchema } from '../../src/index.ts';
import { metricsSchema } from '../../src/metrics/schema.ts';
import { codeBlocksIn } from '../support/manual.ts';
import { ROOT, Sandbox } from '../support/sandbox.ts';
import { readJson } from '../support/scoring.ts';

describe('the JSON Schemas', () => {
  // Input mode allows unknown keys, so today's schema also accepts files from later releases.
  const inputSchema = (schema: z.ZodType) => z.toJSONSchema(schema, { io: 'input' });
  const pathOf = (name: string) => join(ROOT, `schemas/${name}.schema.json`);
  const problemsOf = (name: string, values: unknown[]) => {
    const validate = new Ajv2020({ validateFormats: false, strictTuples: false }).compile(readJson(pathOf(name)));
    return values.flatMap((value) => (validate(value) ? [] : validate.errors));
  };

  it.each(
    Object.entries({
      settings: settingsJsonSchema(),
      metrics: inputSchema(metricsSchema),
      'session-row': inputSchema(sessionRowSchema),
      'task-row': inputSchema(taskRowSchema),
    }),
  )('the %s schema file is up to date', (name, schema) =>
    expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot(pathOf(name)),
  );

  it('accept real metrics, rows and settings, and reject invalid ones', async () => {
    const sandbox = new Sandbox();
    await sandbox.score([join(ROOT, 'fixtures/campsite')]);
    const files = sandbox.list().map((name) => JSON.parse(readFileSync(sandbox.path(`data/metrics/${name}`), 'utf8')));
    const settings = ['settings', 'score', 'ci', 'teams'].flatMap((page) => codeBlocksIn(`docs/${page}.md`, 'json')[0]);
    expect([
      ...problemsOf('metrics', files),
      ...problemsOf(
        'settings',
        settings.map((text) => JSON.parse(text)),
      ),
      ...problemsOf('session-row', (await listSessions(sandbox.options)).sessions),
      ...problemsOf('task-row', (await listTasks(sandbox.options)).tasks),
    ]).toEqual([]);
    expect(problemsOf('settings', [{ target: 2 }, { tagret: 0.5 }])).toHaveLength(2);
    expect(problemsOf('metrics', [{ ...files[0], session_average_fitness: 'high' }])).not.toEqual([]);
  });
});
