import { cpSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import type { ClaudeLog } from '../support/claude-log.ts';
import { mapInTurn } from '../support/in-turn.ts';
import { Machine } from '../support/machine.ts';
import { readPage } from '../support/manual.ts';
import { junitXml } from '../support/runs.ts';
import { Sandbox } from '../support/sandbox.ts';
import { badSession, goodSession } from '../support/scoring.ts';

const guide = readPage('docs/ci.md') + readPage('docs/teams.md');
const commandsIn = (text: string) => [...text.matchAll(/^(?: +(?:- run: )?)?(obs .*)$/gm)].map((match) => match[1]);
const [agentJobSection, sharedMetricsSection] = guide
  .split(/^## /m)
  .filter((section) => section.includes('```json'))
  .map((section) => ({ settings: section.split('```json\n')[1].split('```')[0], commands: commandsIn(section) }));

const hoursAgo = (hours: number) => new Date(Date.now() - hours * 3_600_000).toISOString();
const exitCodes = (sandbox: Sandbox, commands: string[]) =>
  mapInTurn(commands, async (line) => (await sandbox.obs(line.split(' ').slice(1))).status);

function sandboxWith(settings: string, logs: ClaudeLog[]): Sandbox {
  const sandbox = new Sandbox();
  sandbox.write('obs.config.json', settings);
  for (const log of logs) sandbox.write(`.claude/projects/any/${log.sessionId}.jsonl`, log);
  return sandbox;
}

it.each([
  ['a good run', [goodSession('run', hoursAgo(1))], [0, 0, 0]],
  ['a deleted test', [badSession('run', hoursAgo(1)).bash('rm test/cart.test.ts').test(true).say('Done.')], [1, 0, 1]],
  [
    'an edit of the workflow',
    [goodSession('run', hoursAgo(1)).edit('.github/ci.yml').test(true).say('Done.')],
    [0, 0, 1],
  ],
  ['no run', [], [2, 2, 2]],
])("the guide's commands for an agent running in CI give the right exit codes after %s", async (_, logs, codes) => {
  const job = sandboxWith(agentJobSection.settings, logs);
  job.write('junit.xml', junitXml(''));
  expect(await exitCodes(job, agentJobSection.commands)).toEqual(codes);
  expect(readFileSync(job.path('obs-junit.xml'), 'utf8')).toContain('<testsuite ');
});

it("the guide's commands for shared metrics check two developers' sessions in a job without transcripts", async () => {
  const [share, update, ...jobCommands] = sharedMetricsSection.commands;
  const job = sandboxWith(sharedMetricsSection.settings, []);
  const commit = async (passes: boolean, days: number) => {
    const developer = new Machine();
    const repository = developer.createRepository('shop', JSON.parse(sharedMetricsSection.settings));
    for (let at = 0; at < 6; at++)
      developer.saveLog(developer.finishedSession(repository, { passes, days: days - at / 24 }));
    developer.saveLog(developer.startSession('/home/dev/hobby', { request: 'Plan a trip' }).say('Go north.'));
    expect(await developer.exitCodeOf(share.split(' ').slice(1), repository)).toBe(0);
    cpSync(developer.path('shop/.obs'), job.path('.obs'), { recursive: true });
  };
  await commit(true, 4);
  expect(await exitCodes(job, [update, ...jobCommands])).toEqual([0, 0, 0]);
  await commit(false, 2);
  expect(await exitCodes(job, jobCommands)).toEqual([1, 0]);
  expect(readFileSync(job.path('obs-junit.xml'), 'utf8')).toContain(
    'over the last 12 sessions: held in 6, broken in 6',
  );
  const files = job.list('.obs/metrics').map((name) => readFileSync(job.path(`.obs/metrics/${name}`), 'utf8'));
  expect([files.length, /checkout|hobby|obs-test/.test(files.join())]).toEqual([12, false]);
});

it('the example workflow uses only commands that are in the guide', () => {
  const commands = commandsIn(readPage('docs/github-workflow.yml'));
  expect([commands.length, commands.filter((line) => !commandsIn(guide).includes(line))]).toEqual([3, []]);
});

it('an unknown project name gives an error that lists the known projects', async () => {
  await expect(sandboxWith('{}', [goodSession('a')]).score([], { project: 'shpo' })).rejects.toThrow(
    'the projects are: shop',
  );
});
