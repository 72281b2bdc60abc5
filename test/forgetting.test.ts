import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdirSync } from 'node:fs';
import { expect, it, vi } from 'vitest';
import { listTasks, searchFailures } from '../src/index.ts';
import { forget } from '../src/pipeline/forget.ts';
import { scoreInTurn } from '../src/pipeline/score.ts';
import { type ClaudeLog, toJsonLines } from './support/claude-log.ts';
import { Machine, PRIVATE } from './support/machine.ts';
import { PROGRAM } from './support/sandbox.ts';

const WORDS = /merger|liquidator/;

function privateSession(machine: Machine): ClaudeLog {
  return machine
    .worked('/srv/bank', { request: PRIVATE })
    .user('no, that is wrong, ask the liquidator')
    .bash('cat merger.txt')
    .say('Asked.');
}

/** A copy under a new id that goes on with a task of its own. */
function resume(machine: Machine, log: ClaudeLog): void {
  const next = machine.worked('/srv/bank', { days: 1, request: 'Now add paging to the list of pitches' });
  const copied = log.records.map((record) => ({ ...record, sessionId: next.sessionId }));
  machine.write(`.claude/projects/p/${next.sessionId}.jsonl`, toJsonLines([...copied, ...next.records]));
}

function leftIn(machine: Machine, ...folders: string[]): string[] {
  return folders.flatMap((folder) => ['merger', 'liquidator'].flatMap((word) => machine.holding(folder, word)));
}

it.each(['before', 'after'])('a session that is resumed %s it is forgotten keeps only its own words', async (when) => {
  const machine = new Machine();
  const log = privateSession(machine);
  machine.log(log);
  if (when === 'before') resume(machine, log);
  await machine.score([]);
  await forget(log.sessionId, machine.options);
  expect(leftIn(machine, 'data')).toEqual([]);
  if (when === 'after') resume(machine, log);
  const intents = async () => (await listTasks(machine.options)).tasks.map(({ user_intent }) => user_intent);
  expect(await intents()).toEqual(['', 'Now add paging to the list of pitches']);
  await searchFailures('', machine.options);
  expect(leftIn(machine, 'data')).toEqual([]);
  await forget(log.sessionId, { ...machine.options, undo: true });
  expect((await intents())[0]).toBe(PRIVATE);
});

it('no output or copy brings forgotten words back, and a folder of --out loses them', async () => {
  const machine = new Machine();
  const gone = machine.worked('/srv/bank', { request: PRIVATE });
  machine.log(gone);
  machine.log(machine.worked('/srv/bank').user('no, that is wrong, ask the liquidator').say('Asked.'));
  await machine.score([], { out: 'earlier', text: true });
  await forget(gone.sessionId, machine.options);
  await forget((await searchFailures('liquidator', machine.options)).entries[0].id, machine.options);
  const commands = [
    ['score'],
    ['score', '.claude/projects'],
    ['export', '--tasks', '.claude/projects'],
    ['signals', 'list', 'earlier'],
    ['export', 'earlier'],
  ];
  for (const args of commands)
    expect([args, machine.obs([...args, '--json']).stdout]).toEqual([args, expect.not.stringMatching(WORDS)]);
  for (const out of ['earlier', 'new']) {
    await machine.score([], { out, text: true });
    expect([leftIn(machine, out), machine.list(out).length]).toEqual([[], 1]);
  }
});

it.each([0, 2])('a session that is forgotten once a scan has stored %i of three leaves no byte', async (done) => {
  const machine = new Machine();
  const logs = [machine.worked('/srv/bank'), privateSession(machine), machine.worked('/srv/bank')];
  const paths = logs.map((log, at) => machine.write(`logs/${at}.jsonl`, log));
  let seen = 0;
  await scoreInTurn(['logs'], machine.options, () => {
    if (seen++ === done) expect(machine.exitOf(['forget', paths[1]])).toBe(0);
  });
  expect([leftIn(machine, 'data'), machine.list().length]).toEqual([[], 2]);
});

it('the temporary files of a killed run go too', async () => {
  const machine = new Machine();
  const log = privateSession(machine);
  machine.write('run/conversation.jsonl', log);
  await machine.score(['run'], { text: true });
  for (const name of [`data/metrics/${machine.list()[0]}`, 'run/observability_metrics.json'])
    copyFileSync(machine.path(name), machine.path(`${name}.4242-k3x9aa.obs-tmp`));
  await forget(log.sessionId, machine.options);
  expect([leftIn(machine, 'data'), machine.list('run')]).toEqual([[], ['conversation.jsonl']]);
});

it.each(['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGKILL'])(
  '%s leaves no copy of standard input past the next run',
  async (signal) => {
    const machine = new Machine();
    mkdirSync(machine.path('tmp'));
    machine.env.TMPDIR = machine.path('tmp');
    const child = spawn(process.execPath, [PROGRAM, 'score', '-'], { env: machine.env, cwd: machine.folder });
    child.stdin.write(String(privateSession(machine)));
    await vi.waitFor(() => expect(machine.holding('tmp', 'merger')).toHaveLength(1), { timeout: 60_000 });
    child.kill(signal);
    expect((await once(child, 'exit'))[1]).toBe(signal);
    if (signal === 'SIGKILL') machine.obs(['score', '-'], { input: String(machine.worked('/srv/shop')) });
    expect(machine.holding('tmp', 'merger')).toEqual([]);
  },
);
