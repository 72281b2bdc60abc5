import { expect, it } from 'vitest';
import { loadReceipt } from '../../../src/features/receipt/index.ts';
import { rescaleForPassOrStop } from '../../../src/scoring/pass-mark.ts';
import { withGoodAndBad } from '../../support/sample-logs.ts';
import { badSession } from '../../support/scoring.ts';

it('prints a receipt by session id without the transcript, and its components add up to the fitness', async () => {
  const sandbox = withGoodAndBad();
  await sandbox.obs(['score', 'logs']);
  sandbox.write('logs/bad.jsonl', '');
  const id = badSession('bad').sessionId.slice(0, 8);
  expect((await sandbox.obs(['receipt', id, '--verbose'])).stdout).toMatch(
    /4 {2}Bash, failed \(9\.0s, 500 tokens\): npm test.*Spend +\$0\.\d\d at the API prices.*fitness +0\.\d{3}/s,
  );
  const [{ arithmetic, overall_fitness }] = JSON.parse(
    (await sandbox.obs(['receipt', id, '--task', '1', '--json'])).stdout,
  ).tasks;
  const contributions = Object.values<{ contribution: number }>(arithmetic.components).map(
    ({ contribution }) => contribution,
  );
  expect(contributions.reduce((a, b) => a + b)).toBeCloseTo(arithmetic.weighted_sum, 5);
  expect(rescaleForPassOrStop(arithmetic.weighted_sum, arithmetic.side)).toBeCloseTo(overall_fitness, 5);
});

it('exits 2 and names the flag when the session has no such --task', async () => {
  const { status, stdout, stderr } = await withGoodAndBad().obs(['receipt', 'logs/good.jsonl', '--task', '9']);
  expect([status, stdout, stderr.trim().split('\n')]).toEqual([2, '', [expect.stringContaining('--task')]]);
});

it('finds a session by id or key under paths, in transcripts and in metrics files without text', async () => {
  const sandbox = withGoodAndBad();
  const { sessions } = await sandbox.score(['logs'], { store: false, out: 'shared' });
  expect(sessions).toHaveLength(2);
  for (const { session_id, session_key } of sessions)
    for (const reference of [session_id, session_id.slice(0, 8), session_key.slice(0, 8)])
      for (const paths of [['logs'], ['shared'], ['logs', 'shared']])
        expect((await loadReceipt(reference, { ...sandbox.options, paths })).session_key).toBe(session_key);
  expect((await sandbox.obs(['receipt', 'ffffffff', 'logs'])).stderr).toContain('no session under these paths');
  expect((await sandbox.obs(['receipt', 'ffffffff', 'gone'])).stderr).toContain('gone');
});
