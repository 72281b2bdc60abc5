import { describe, expect, it } from 'vitest';
import { buildSnapshot } from '../../../src/features/live/compute/snapshot.ts';
import { analyseTranscript } from '../../../src/scan/score-transcript.ts';
import type { Profile } from '../../../src/scoring/profile.ts';
import { discover } from '../../../src/sources/discover.ts';
import type { ClaudeLog } from '../../support/claude-log.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { angrySession, engineFor, goodSession, startSession } from '../../support/scoring.ts';

async function riskOf(log: ClaudeLog, profile: Profile = 'calibrated') {
  const [transcript] = discover([new Sandbox().write('log.jsonl', log)]).transcripts;
  const judgement = await analyseTranscript(transcript, () => engineFor({ profile }));
  const snapshot = judgement && buildSnapshot(judgement, judgement.metrics);
  if (!snapshot) throw new Error('no task');
  return snapshot.risk;
}

describe('the fitted risk', () => {
  it('is low for tested work', async () => {
    const risk = await riskOf(goodSession('one'));
    expect(risk).toMatchObject({ high: false, reasons: [], action: null });
    expect(risk.value).toBeLessThan(0.18);
  });

  it('is high after complaints and failures, with reasons and a suggested action', async () => {
    expect(await riskOf(angrySession('one'))).toMatchObject({
      high: true,
      reasons: expect.arrayContaining(['you just pushed back', '2 repeated failures']),
      action: expect.stringMatching(/\.$/),
    });
  });

  it.each([
    ['the last code edit is unchecked', startSession().edit('src/cart.ts').say('Done.')],
    ['you stopped the agent', goodSession('one').interrupt()],
    ['1 repeated failure', startSession().edit('src/cart.ts').test(false).edit('src/cart.ts').test(false)],
    ['earlier messages were cut to a summary', goodSession('one').add({ type: 'system', subtype: 'compact_boundary' })],
  ])('rises when %s', async (reason, log) => {
    const risk = await riskOf(log);
    expect(risk.reasons).toEqual([reason]);
    expect(risk.value).toBeGreaterThan((await riskOf(goodSession('one'))).value);
  });

  it('ignores an unchecked edit mid-turn, and failures in earlier turns', async () => {
    expect((await riskOf(startSession().edit('src/cart.ts'))).reasons).toEqual([]);
    expect((await riskOf(startSession().test(false).test(false).say('Red.').user('Now add a README'))).reasons).toEqual(
      [],
    );
  });
});

describe('the reference risk formula', () => {
  // The first response writes the whole prompt to the cache, which raises the risk. So these cases test a second task.
  const calm = () => goodSession('one').user('<command-message>lint</command-message>');
  const read = (log: ClaudeLog, name: string) => log.read(name, 300, { seconds: 20, tokens: 100 });

  it.each([
    [0, read(calm(), 'a.ts')],
    [0.4, calm().test(false).test(false)],
    [0.8, calm().test(false).test(false).test(false)],
    [1, calm().test(false).test(false).test(false).test(false)],
    [0.3, calm().read('a.ts', 3, { tokens: 90_000 }).say('Read it.')],
    [0.2, calm().read('a.ts').test(false, { seconds: 200 }).bash('make', '', { failed: true, seconds: 200 })],
    [0, calm().test(false, { seconds: 200 }).bash('make', '', { failed: true, seconds: 200 }).read('a.ts')],
    [0.1, read(calm(), 'a.ts').bash('grep -r total .', 'a.ts', { seconds: 20 })],
  ])('gives %d (case %#)', async (value, log) => {
    expect(await riskOf(log, 'reference')).toMatchObject({ value, high: value >= 0.7 });
  });
});
