import { describe, expect, it } from 'vitest';
import { exportFailures, importFailures, judgeFailures, listFailures, listSessions, vitals } from '../../src/index.ts';
import { ClaudeLog } from '../support/claude-log.ts';
import { MIGRATION_CORRECTIONS, PNPM_CORRECTIONS, runJson, saveCorrections, saveLog } from '../support/corrections.ts';
import { Sandbox } from '../support/sandbox.ts';

function saveSession(sandbox: Sandbox, project: string, model: string): void {
  const log = new ClaudeLog(project, undefined, { cwd: `/home/dev/${project}` });
  log.model = model;
  saveLog(sandbox, log.user('Round the cart total').edit('src/cart.ts').test(true).say('Rounded.'));
}

describe('--model', () => {
  it.each([
    [{ model: 'gpt-5' }, ['shop']],
    [{ model: 'gpt-5', project: 'blog' }, []],
    [{ model: 'GPT' }, ['blog', 'shop']],
    [{ model: 'mini', project: 'blog' }, ['blog']],
  ])('names the same models whatever the other filters are: %j', async (filters, projects) => {
    const sandbox = new Sandbox();
    saveSession(sandbox, 'shop', 'gpt-5');
    saveSession(sandbox, 'blog', 'gpt-5-mini');
    const options = { ...sandbox.options, ...filters, until: '2026-03-31' };
    expect((await listSessions(options)).sessions.map(({ project }) => project).sort()).toEqual(projects);
    expect((await sandbox.report(filters)).total_sessions).toBe(projects.length);
    expect((await vitals(options)).total_sessions).toBe(projects.length);
  });

  it('lists imported failures of a model that no local session used', async () => {
    const [theirs, ours] = [new Sandbox(), new Sandbox()];
    saveCorrections(theirs, PNPM_CORRECTIONS);
    saveSession(ours, 'shop', 'gpt-5');
    await importFailures(await exportFailures(theirs.options), ours.options);
    const counts = async (model: string) =>
      (await listFailures({ ...ours.options, model })).patterns.map(({ count }) => count);
    expect([await counts('claude-sonnet-4-5'), await counts('sonnet'), await counts('gpt-5')]).toEqual([[4], [4], []]);
  });
});

it('failures list --limit limits the patterns, and says how many there are', async () => {
  const sandbox = new Sandbox();
  saveCorrections(sandbox, [...PNPM_CORRECTIONS, ...MIGRATION_CORRECTIONS]);
  const all = await runJson(sandbox, ['failures', 'list']);
  expect(await runJson(sandbox, ['failures', 'list', '--limit', '1'])).toEqual({ ...all, patterns: [all.patterns[0]] });
  expect(all.total_patterns).toBe(2);
  expect((await sandbox.obs(['failures', 'list', '--limit', '1'])).stdout).toContain('the first 1 of 2');
});

it('failures list --limit does not count a dismissed pattern among those left to see', async () => {
  const sandbox = new Sandbox();
  saveCorrections(sandbox, [...PNPM_CORRECTIONS, ...MIGRATION_CORRECTIONS]);
  const [kept, dismissed] = (await listFailures(sandbox.options)).patterns;
  await judgeFailures('dismiss', [dismissed.id], sandbox.options);
  const { stdout } = await sandbox.obs(['failures', 'list', '--limit', '1']);
  expect(stdout).toContain(kept.id);
  expect(stdout).not.toContain('the first 1 of');
  expect(stdout).toContain('1 dismissed');
});
