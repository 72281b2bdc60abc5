import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { expect } from 'vitest';
import { buildProgram } from '../../src/cli/program.ts';
import * as library from '../../src/index.ts';
import { judgeGiving } from '../support/agent.ts';
import { uuidFrom } from '../support/claude-log.ts';
import { MIGRATION_CORRECTIONS, PNPM_CORRECTIONS } from '../support/corrections.ts';
import { mockEndpoint } from '../support/mock-endpoint.ts';
import { writeDecliningHistory } from '../support/page.ts';
import { ROOT, Sandbox } from '../support/sandbox.ts';
import { startServer } from '../support/server.ts';
import { ALL_TIME, correctedSession } from './scenario.ts';

/** From a place in the public surface to the names that it has, with spaces between them. */
export type Surface = Record<string, string>;

export const PINNED_FILE = join(ROOT, 'test/released/surface.json');

/** Many results have these, and they are listed once. */
const SHARED = ['window', 'scorer', 'known', 'totals', 'billed_tokens', 'findings', 'user_signals', 'execution_trace', 'occurrences', 'reward', 'categorised_by'];

class Names {
  private readonly places = new Map<string, Set<string>>();

  add(place: string, names: Iterable<string>): void {
    this.places.set(place, new Set([...(this.places.get(place) ?? []), ...names]));
  }

  addKeys(place: string, value: unknown): void {
    if (Array.isArray(value)) for (const item of value) this.addKeys(place, item);
    else if (value && typeof value === 'object') {
      this.add(place, Object.keys(value));
      for (const [key, inner] of Object.entries(value)) this.addKeys(SHARED.includes(key) ? `json ${key}` : `${place}.${key}`, inner);
    }
  }

  toSurface(): Surface {
    const filled = [...this.places].filter(([, names]) => names.size > 0).sort(([a], [b]) => (a < b ? -1 : 1));
    return Object.fromEntries(filled.map(([place, names]) => [place, [...names].sort().join(' ')]));
  }
}

export function commandsUnder(command: Command, name = 'obs'): [string, Command][] {
  return [[name, command], ...command.commands.flatMap((each) => commandsUnder(each, `${name} ${each.name()}`))];
}

function addCommands(names: Names): void {
  for (const [name, { commands, options, registeredArguments }] of commandsUnder(buildProgram())) {
    names.add(`command ${name}`, [
      ...commands.map((each) => each.name()),
      ...registeredArguments.map((each) => `<${each.name()}>`),
      ...options.flatMap(({ long, short, required, argChoices = [] }) => [long + (required ? '=' : ''), ...(short ? [short] : []), ...argChoices.map((choice) => `${long}=${choice}`)]),
    ]);
  }
}

async function addResults(names: Names): Promise<void> {
  const sandbox = new Sandbox();
  writeDecliningHistory(sandbox);
  for (const [day, said] of [...PNPM_CORRECTIONS, ...MIGRATION_CORRECTIONS].entries()) sandbox.write(`logs/corrected-${day}.jsonl`, correctedSession(day, said));
  sandbox.write('obs.config.json', '{"guards": [{"metric": "fitness", "min": 0.9}]}');
  sandbox.write('labelled.jsonl', '{"text": "no, the other file", "signal": "correction", "opens": false}\n');
  const run = async (name: string, ...args: string[]) => {
    const { status, stdout, stderr } = await sandbox.obsAsync([...name.split(' '), ...args, '--json']);
    expect(status, `${name}: ${stderr}`).toBeLessThan(2);
    const values = stdout.startsWith('{\n') ? [JSON.parse(stdout)] : stdout.trim().split('\n').map((line) => JSON.parse(line));
    names.addKeys(`json obs ${name}`, values);
    return values[0];
  };
  const session = uuidFrom('corrected 0');
  await run('score', 'logs', '--fail-under', '0.6');
  await run('rate', '3', 'too slow', '--session', session);
  await run('agent reflect', 'edited a generated file', '--session', session);
  for (const each of [session, uuidFrom('corrected 1')]) await run('agent vent', 'staging is down', '--owner', 'operator', '--session', each);
  await run('agent tag', 'triage', '--session', session);
  await run('agent grade', session, '--base-url', (await mockEndpoint(judgeGiving([0.8]))).url);
  await run('signals label', (await run('signals list')).messages[0].id, 'frustration');
  await run('signals classify', 'no, the other file');
  await run('signals eval', 'labelled.jsonl');
  const { patterns } = await run('failures list');
  await run('suggest');
  await run('failures confirm', patterns[0].id);
  await run('failures fix', patterns[0].id, '--rule', 'Use pnpm', '--date', '2026-04-01');
  await run('failures show', patterns[0].id);
  await run('failures search', 'pnpm');
  await run('failures ungrouped');
  await run('failures export', 'failures.json');
  await run('failures import', 'failures.json');
  await run('health-report', '--days', '30', '--until', '2026-04-30', '--fail-under', '0.9');
  for (const name of ['drift', 'efficiency', 'check', 'calibrate', 'export', 'agent next', 'agent friction', 'agent watchdog', 'agent lessons']) await run(name, ...ALL_TIME);
  await run('export', '--tasks');
  await run('agent vitals', '--until', '2026-04-30');
  await run('compare', '--date', '2026-04-01');
  await run('similar', uuidFrom('day 40'));
  await run('receipt', session);
  await run('watch', 'logs/corrected-0.jsonl', '--once');
  await run('hook install', '--dry-run');
  await run('doctor', 'logs');
  await run('forget', session);

  const { get } = await startServer(sandbox);
  for (const [path, operations] of Object.entries<{ get: { parameters: { name: string }[] } }>((await get('/api/openapi.json')).body.paths))
    names.add(`route ${path}`, ['GET', ...operations.get.parameters.map(({ name }) => name)]);
  for (const path of ['/api/sessions', '/api/failures']) names.add(`json ${path}`, Object.keys((await get(path)).body));
  const [{ scopeLogs }] = JSON.parse(sandbox.obs(['export', 'logs/40.jsonl', '--tasks', '--format', 'otlp']).stdout).resourceLogs;
  names.add('otlp attributes', scopeLogs[0].logRecords[0].attributes.map(({ key }) => key));
}

export async function currentSurface(): Promise<Surface> {
  const names = new Names();
  const { bin, exports } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  names.add('package', [...Object.keys(bin), ...Object.keys(exports)]);
  names.add('library values', Object.keys(library));
  names.add('library names', [...readFileSync(join(ROOT, 'src/index.ts'), 'utf8').matchAll(/(\w+)(?=,| })/g)].map(([name]) => name));
  names.add('settings', Object.keys(library.settingsJsonSchema().properties));
  addCommands(names);
  await addResults(names);
  return names.toSurface();
}

/** What `some` has and `all` lacks. */
export function missingFrom(all: Surface, some: Surface): string[] {
  return Object.entries(some).flatMap(([place, names]) => names.split(' ').filter((name) => !all[place]?.split(' ').includes(name)).map((name) => `${place}: ${name}`));
}

export function pinnedSurface(): Surface {
  return JSON.parse(readFileSync(PINNED_FILE, 'utf8'));
}
