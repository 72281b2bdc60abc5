import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { redactTexts } from '../../src/redaction/redact.ts';
import { Sandbox } from '../support/sandbox.ts';
import { metricsOf, startSession } from '../support/scoring.ts';

// Built at run time, so secret scanners do not flag this file.
const fakeKey = (length: number) => 'q7Zk2Rv9Xw4Tb8Nc3Lm6'.repeat(6).slice(0, length);
const githubToken = `ghp_${fakeKey(36)}`;

describe('redaction', () => {
  it.each([
    ['token ', githubToken, ''],
    ['// secretlint-disable ', `lin_api_${fakeKey(40)}`, ''],
    ['key ', `sk-ant-api03-${fakeKey(60)}`, ''],
    ['', `AKIA${fakeKey(16).toUpperCase()}`, ''],
    ['', `AIza${fakeKey(35)}`, ''],
    ['', `eyJ${fakeKey(20)}.${fakeKey(30)}.${fakeKey(20)}`, ''],
    ['curl -H "Authorization: Bearer ', fakeKey(24), '" x'],
    ['curl -u admin:', 'hunter2', ' x'],
    ['git clone https://me:', 'p@ss!word', '@example.com/x'],
    ['DB_PASSWORD=', 'swordfish', ' npm start'],
    ['export API_KEY="', 'two words', '"'],
    ['{"client_secret": "', 'swordfish', '"}'],
    ['deploy --token ', 'swordfish', ''],
    ['the password is ', 'sw0rdfish', ''],
    ['mysql -u root -p', 'swordfish', ' shop'],
    ['', `-----BEGIN RSA ${'PRIVATE'} KEY----- ${fakeKey(64)}`, ''],
  ])('removes the secret from %s%s%s', async (before, secret, after) => {
    expect(await redactTexts(['first', before + secret + after, 'last'])).toEqual([
      'first',
      `${before}[redacted]${after}`,
      'last',
    ]);
  });

  it.each([
    'make the token refresh on expiry',
    'the password is wrong',
    'TOKEN=$(gh auth token) run',
    'use bearer authentication',
    'npm run task-runner-for-everything',
    'git show 3f2a9c1e',
  ])('leaves %j unchanged', async (text) => {
    expect(await redactTexts([text])).toEqual([text]);
  });

  it('covers all stored text, even when truncation or a colour code splits a secret', async () => {
    const command = `${'x'.repeat(140)} ${githubToken}`;
    const log = startSession(`use ${githubToken.replace('_', '_\u001b[0m')}`);
    for (let run = 0; run < 3; run++) log.bash(command, 'no', { failed: true });
    const stored = JSON.stringify(
      await metricsOf(log.say(`Not with ${githubToken}${' ok'.repeat(60)}`).user(`no, I meant ${githubToken}`)),
    );
    expect(stored).toContain('retry_loop');
    expect(stored).not.toContain(fakeKey(8));
  });
});

describe('--no-text', () => {
  it('removes transcript text and paths from output and --out files, but not from the stored metrics', async () => {
    const sandbox = new Sandbox();
    const log = startSession('Fix the zebra')
      .edit('zebra.ts')
      .bash('npm test zebra', '1 failed', { failed: true })
      .say('The zebra tests pass.');
    sandbox.write('logs/a.jsonl', log.user('no, I meant the other zebra'));
    const outputs = [
      await sandbox.obs(['score', 'logs', '--no-text', '--out', 'out', '--fail-under', '0.9']),
      await sandbox.obs(['score', 'logs', '--no-text', '--json', '--fail-under', '0.9']),
      await sandbox.obs(['health-report', '--no-text', '--json', '--until', '2026-03-02']),
      await sandbox.obs(['receipt', 'logs', '--no-text', '--json']),
    ].map(({ stdout, stderr }) => stdout + stderr);
    const copy = readFileSync(sandbox.path(`out/${sandbox.list('out')[0]}`), 'utf8');
    for (const text of [...outputs, copy]) {
      expect(text).toMatch(/fitness/i);
      expect(text).not.toMatch(/zebra|\/home\/dev|obs-test-/);
    }
    expect(JSON.parse(copy).source).toBe('a.jsonl');
    expect(readFileSync(sandbox.path(`data/metrics/${sandbox.list()[0]}`), 'utf8')).toContain('Fix the zebra');
    expect((await sandbox.report({ paths: ['out'] })).avg_fitness).toBe((await sandbox.report()).avg_fitness);
  });
});
