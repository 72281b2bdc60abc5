import { expect, it } from 'vitest';
import { listSignals } from '../../src/index.ts';
import { HISTORY_FLAGS, timeOnDay } from '../support/history.ts';
import { Sandbox } from '../support/sandbox.ts';
import { goodSession } from '../support/scoring.ts';
import { startServer } from '../support/server.ts';
import { expectText, fileUrl, open, serverUrl, textOf } from './open-page.ts';

function withComplaint() {
  const sandbox = new Sandbox();
  const log = goodSession('a', timeOnDay(0)).user('No, that is wrong. It still does not work.');
  sandbox.write('logs/a.jsonl', log.edit('src/cart.ts').test(true).say('It is fixed.'));
  return sandbox;
}

async function openControls(url: string, allowConsoleOutput = false) {
  const page = await open(url, {}, allowConsoleOutput);
  const fitness = await textOf(page, '.figures .value');
  await page.locator('a.title').click();
  await page.getByText('Correct this').click();
  return { page, fitness, press: (name: string) => page.getByRole('button', { name }).click() };
}

it.each([
  ['named files', HISTORY_FLAGS],
  ['stored sessions', HISTORY_FLAGS.slice(1)],
])("for %s, a message's signal can be corrected and undone, and the scores follow", async (_, flags) => {
  const sandbox = withComplaint();
  if (flags !== HISTORY_FLAGS) await sandbox.score(['logs']);
  const { page, fitness, press } = await openControls(await serverUrl(sandbox, flags));
  await press('Neutral');
  await expectText(page, '.correct [role=status]').toContain(`went from ${fitness} to`);
  const after = (await sandbox.report({ paths: ['logs'] })).avg_fitness.toFixed(2);
  expect([after > fitness, await textOf(page, '.work-verdict')]).toEqual([true, expect.stringContaining(after)]);
  expect(await page.evaluate('document.activeElement.textContent')).toBe('Neutral');
  await page.goBack();
  await expectText(page, '.figures .value').toBe(after);
  await page.goForward();
  await press('Undo my label');
  await expectText(page, '.work-verdict').toContain(fitness);
});

it("a task's boundary can be corrected and undone", async () => {
  const { page, press } = await openControls(await serverUrl(withComplaint()));
  await press('Starts a new task');
  await expect.poll(() => page.locator('.task h2').allTextContents()).toEqual(['Task 1 of 2', 'Task 2 of 2']);
  await press('Undo my boundary');
  await expect.poll(() => page.locator('.task h2').allTextContents()).toEqual(['Conversation']);
});

it('says so if a label cannot be saved', async () => {
  const { url, stop } = await startServer(withComplaint(), HISTORY_FLAGS);
  const { page, press } = await openControls(url, true);
  await stop();
  await press('Neutral');
  await expectText(page, '.correct [role=status]').toContain('Not saved: the server does not answer');
});

it('the one-file page shows commands that store the same labels', async () => {
  const sandbox = withComplaint();
  const { page, fitness, press } = await openControls(await fileUrl(sandbox));
  for (const name of ['Neutral', 'Starts a new task']) {
    await press(name);
    const command = await textOf(page, '.correct code');
    expect(await sandbox.obs(command.split(' ').slice(1))).toMatchObject({ status: 0 });
  }
  const { avg_fitness, total_tasks } = await sandbox.report({ paths: ['logs'] });
  expect([avg_fitness > Number(fitness), total_tasks]).toEqual([true, 2]);
});

it('the one-file page says so if its command would undo a boundary too', async () => {
  const sandbox = withComplaint();
  const options = { ...sandbox.options, paths: ['logs'], until: '2026-03-31' };
  const [{ id }] = (await listSignals(options)).messages;
  await sandbox.obs(['signals', 'label', id, 'neutral', '--opens', '--from', 'logs']);
  const { page } = await openControls(await fileUrl(sandbox));
  expect(await page.getByRole('button', { name: 'Undo' }).allTextContents()).toEqual([
    'Undo my label and boundary',
    'Undo my boundary',
  ]);
  await page.getByRole('button', { name: 'Undo my label' }).click();
  const command = await textOf(page, '.correct code');
  expect((await sandbox.obs(command.split(' ').slice(1))).stdout).toContain('Removed 2 labels');
});
