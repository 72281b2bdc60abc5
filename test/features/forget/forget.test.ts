import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, cpSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { expect, it, vi } from 'vitest';
import { forget } from '../../../src/features/forget/index.ts';
import { scoreStreaming } from '../../../src/features/score/index.ts';
import { gradeSessions, listTasks, searchFailures } from '../../../src/index.ts';
import { judgeGiving } from '../../support/agent.ts';
import { type ClaudeLog, toJsonLines } from '../../support/claude-log.ts';
import { Machine, PRIVATE_REQUEST } from '../../support/machine.ts';
import { mockEndpoint } from '../../support/mock-endpoint.ts';
import { PROGRAM } from '../../support/run.ts';

const PRIVATE_WORDS = /merger|liquidator/;

function privateSession(machine: Machine): ClaudeLog {
  return machine
    .finishedSession('/srv/bank', { request: PRIVATE_REQUEST })
    .user('no, that is wrong, ask the liquidator')
    .bash('cat merger.txt')
    .say('Asked.');
}

/** Writes a resumed session: a copy of the log under a new id, followed by a new task. */
function resume(machine: Machine, log: ClaudeLog) {
  const next = machine.finishedSession('/srv/bank', { days: 1, request: 'Now add paging to the list of pitches' });
  const copied = log.records.map((record) => ({ ...record, sessionId: next.sessionId }));
  const path = machine.write(`.claude/projects/p/${next.sessionId}.jsonl`, toJsonLines([...copied, ...next.records]));
  return { path, id: next.sessionId };
}

function filesWithPrivateWords(machine: Machine, ...folders: string[]): string[] {
  return folders.flatMap((folder) => ['merger', 'liquidator'].flatMap((word) => machine.filesContaining(folder, word)));
}

it.each(['before', 'after'])('a session resumed %s the original is forgotten keeps only its new text', async (when) => {
  const machine = new Machine();
  const log = privateSession(machine);
  machine.saveLog(log);
  if (when === 'before') resume(machine, log);
  await machine.score([]);
  await forget(log.sessionId, machine.options);
  expect(filesWithPrivateWords(machine, 'data')).toEqual([]);
  if (when === 'after') resume(machine, log);
  const intents = async () => (await listTasks(machine.options)).tasks.map(({ user_intent }) => user_intent);
  expect(await intents()).toEqual(['', 'Now add paging to the list of pitches']);
  await searchFailures('', machine.options);
  expect(filesWithPrivateWords(machine, 'data')).toEqual([]);
  await forget(log.sessionId, { ...machine.options, undo: true });
  expect((await intents())[0]).toBe(PRIVATE_REQUEST);
});

it('forgotten text appears in no output, and rescoring removes it from an --out folder', async () => {
  const machine = new Machine();
  const gone = machine.finishedSession('/srv/bank', { request: PRIVATE_REQUEST });
  machine.saveLog(gone);
  machine.saveLog(machine.finishedSession('/srv/bank').user('no, that is wrong, ask the liquidator').say('Asked.'));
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
    expect([args, (await machine.obs([...args, '--json'])).stdout]).toEqual([
      args,
      expect.not.stringMatching(PRIVATE_WORDS),
    ]);
  for (const out of ['earlier', 'new']) {
    await machine.score([], { out, text: true });
    expect([filesWithPrivateWords(machine, out), machine.list(out).length]).toEqual([[], 1]);
  }
});

it('forget immediately removes the text from every folder written with --text', async () => {
  const machine = new Machine();
  const log = privateSession(machine);
  for (const folder of ['runs/a', 'runs/b']) {
    machine.write(`${folder}/conversation.jsonl`, log);
    await machine.score([folder], { text: true, out: 'shared' });
  }
  const [name] = machine.list('shared');
  copyFileSync(machine.path(`shared/${name}`), machine.path(`shared/${name}.4242-k3x9aa.obs-tmp`));
  await forget(log.sessionId, machine.options);
  expect([
    machine.list('shared'),
    filesWithPrivateWords(machine, 'runs').filter((each) => !each.endsWith('.jsonl')),
  ]).toEqual([[], []]);
});

it('forgotten text is not sent to endpoints or shown by watch, and is removed from stored grade reasons', async () => {
  const machine = new Machine();
  const log = privateSession(machine);
  machine.saveLog(log);
  const { path, id } = resume(machine, log);
  const other = machine.saveLog(machine.finishedSession('/srv/shop'));
  const quote = { trajectory: { score: 1, reason: 'It read about the merger.', lines: [1] } };
  const [judge, embedder] = [await mockEndpoint(judgeGiving([1], quote)), await mockEndpoint()];
  Object.assign(machine.env, { OBS_CHAT_BASE_URL: judge.url, OBS_CHAT_MODEL: 'judge' });
  const grade = () => gradeSessions({ ...machine.options, paths: [id] });
  await machine.score([]);
  expect((await grade()).sessions).toMatchObject([quote]);

  await forget(log.sessionId, machine.options);
  expect(filesWithPrivateWords(machine, 'data')).toEqual([]);
  await grade();
  await machine.score([path, other], { settings: { embedder: 'openai', base_url: embedder.url } });
  const watched = (await machine.obs(['watch', '--once', '--json', path])).stdout;
  const [graded, embedded] = [JSON.stringify(judge.requests[1].body), embedder.texts().join()];
  expect([graded, embedded, watched].map((text) => text.match(/merger|liquidator|paging|late checkout/g)?.[0])).toEqual(
    ['paging', 'late checkout', 'paging'],
  );
  expect(graded + embedded + watched).not.toMatch(PRIVATE_WORDS);
});

it("does not store a sub-agent's log after its forgotten parent's transcript is deleted", async () => {
  const machine = new Machine();
  const [parent, helper] = machine.delegatedSession('/srv/bank', true);
  const path = machine.saveLog(parent, helper.bash('cat merger.txt').say('Read.'));
  await forget(path, machine.options);
  rmSync(path);
  machine.saveLog(machine.finishedSession('/srv/shop'));
  const { sessions } = await machine.score([]);
  expect([sessions.length, machine.list().length, filesWithPrivateWords(machine, 'data')]).toEqual([1, 1, []]);
});

it('a chat log without ids or timestamps stays forgotten under another file name', async () => {
  const machine = new Machine();
  const chat = (request: string) =>
    toJsonLines([
      { role: 'user', content: request },
      { role: 'assistant', content: 'It is drafted.' },
    ]);
  await forget(machine.write('a.jsonl', chat(PRIVATE_REQUEST)), machine.options);
  await machine.score([
    machine.write('b.jsonl', chat(PRIVATE_REQUEST)),
    machine.write('c.jsonl', chat('Draft the menu')),
  ]);
  expect([filesWithPrivateWords(machine, 'data'), machine.filesContaining('data/metrics', 'menu').length]).toEqual([
    [],
    1,
  ]);
});

it('removes forgotten text from metrics files that are copied into the store', async () => {
  const machine = new Machine();
  const log = privateSession(machine);
  machine.saveLog(log);
  resume(machine, log);
  await machine.score([]);
  cpSync(machine.path('data/metrics'), machine.path('backup'), { recursive: true });
  await forget(log.sessionId, machine.options);
  cpSync(machine.path('backup'), machine.path('data/metrics/laptop'), { recursive: true });
  expect(JSON.stringify(await listTasks(machine.options))).not.toMatch(PRIVATE_WORDS);
  expect(filesWithPrivateWords(machine, 'data')).toEqual([]);
});

it.each([0, 2])(
  'leaves no trace of a session forgotten mid-scan, after %i of three sessions were stored',
  async (done) => {
    const machine = new Machine();
    const logs = [machine.finishedSession('/srv/bank'), privateSession(machine), machine.finishedSession('/srv/bank')];
    const paths = logs.map((log, at) => machine.write(`logs/${at}.jsonl`, log));
    let seen = 0;
    await scoreStreaming(['logs'], machine.options, () => {
      if (seen++ === done)
        expect(spawnSync(process.execPath, [PROGRAM, 'forget', paths[1]], machine.options).status).toBe(0);
    });
    expect([filesWithPrivateWords(machine, 'data'), machine.list().length]).toEqual([[], 2]);
  },
);

it('forget also deletes the temporary files of a killed run', async () => {
  const machine = new Machine();
  const log = privateSession(machine);
  machine.write('run/conversation.jsonl', log);
  await machine.score(['run'], { text: true });
  for (const name of [`data/metrics/${machine.list()[0]}`, 'run/observability_metrics.json'])
    copyFileSync(machine.path(name), machine.path(`${name}.4242-k3x9aa.obs-tmp`));
  await forget(log.sessionId, machine.options);
  expect([filesWithPrivateWords(machine, 'data'), machine.list('run')]).toEqual([[], ['conversation.jsonl']]);
});

it('forget deletes a temporary file even when the final file was never written', async () => {
  const machine = new Machine();
  const log = privateSession(machine);
  machine.write('run/conversation.jsonl', log);
  await machine.score(['run'], { text: true, out: 'shared' });
  for (const name of [`shared/${machine.list('shared')[0]}`, 'run/observability_metrics.json'])
    renameSync(machine.path(name), machine.path(`${name}.4242-k3x9aa.obs-tmp`));
  await forget(log.sessionId, machine.options);
  expect([machine.list('shared'), machine.list('run')]).toEqual([[], ['conversation.jsonl']]);
});

it.each(['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGKILL'])(
  'after %s, the temporary copy of stdin is gone by the end of the next run',
  async (signal) => {
    const machine = new Machine();
    mkdirSync(machine.path('tmp'));
    machine.env.TMPDIR = machine.path('tmp');
    const child = spawn(process.execPath, [PROGRAM, 'score', '-'], { env: machine.env, cwd: machine.folder });
    child.stdin.write(String(privateSession(machine)));
    await vi.waitFor(() => expect(machine.filesContaining('tmp', 'merger')).toHaveLength(1), { timeout: 60_000 });
    child.kill(signal);
    expect((await once(child, 'exit'))[1]).toBe(signal);
    if (signal === 'SIGKILL')
      await machine.obs(['score', '-'], { input: String(machine.finishedSession('/srv/shop')) });
    expect(machine.filesContaining('tmp', 'merger')).toEqual([]);
  },
);
