import { existsSync } from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import type { ClaudeLog } from '../../support/claude-log.ts';
import { PNPM_CORRECTIONS, patternsIn, runJson, saveCorrections } from '../../support/corrections.ts';
import { HookCaller } from '../../support/hooks.ts';
import { mapInTurn } from '../../support/in-turn.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { badSession, goodSession, startSession } from '../../support/scoring.ts';

const LOOP_NUDGE = 'obs: The call `npm test` has now failed 3 times with nothing changed in between.';
const call = (tool_use_id: string, command = 'npm test') => ({
  tool_name: 'Bash',
  tool_input: { command },
  tool_use_id,
});
const failure = (id: string, command?: string) => ({ ...call(id, command), error: 'Exit code 1', is_interrupt: false });
const callerOf = (log: ClaudeLog) => new HookCaller(new Sandbox(), log);

describe('the retry loop nudge', () => {
  it.each([
    ['holds the call and its result', (log: ClaudeLog) => log.test(false).lastCallId],
    ['holds only the call', (log: ClaudeLog) => log.call('Bash', { command: 'npm test' }).lastCallId],
    ['lacks the call', () => 'toolu_unwritten'],
  ])('is given at the third failure, when the transcript %s', async (_, lastCall) => {
    const nudgeAfter = (log: ClaudeLog) => {
      const id = lastCall(log);
      return callerOf(log).nudgeFor('PostToolUseFailure', failure(id));
    };
    expect(await nudgeAfter(startSession().test(false))).toBeNull();
    expect(await nudgeAfter(startSession().test(false).read('src/cart.ts').test(false))).toBe(LOOP_NUDGE);
  });

  it("is given once, in Claude Code's hook output format, even if the transcript has none of the calls", async () => {
    const caller = callerOf(startSession());
    const outputs = await mapInTurn(['a', 'b', 'b', 'c', 'd'], (id) => caller.send('PostToolUseFailure', failure(id)));
    const hookSpecificOutput = { hookEventName: 'PostToolUseFailure', additionalContext: LOOP_NUDGE };
    expect(outputs).toEqual(['', '', '', `${JSON.stringify({ systemMessage: LOOP_NUDGE, hookSpecificOutput })}\n`, '']);
  });

  it('is given for failing tests whose exit code is hidden by a pipe', async () => {
    const command = 'npm test | tail';
    const log = startSession().bash(command, '2 failed').bash(command, '2 failed');
    const fields = { ...call('c', command), tool_response: { stdout: '2 failed', stderr: '' } };
    expect(await callerOf(log).nudgeFor('PostToolUse', fields)).toContain('failed 3 times');
  });

  it.each([
    ['an edit', 'PostToolUse', { tool_name: 'Edit', tool_input: { file_path: 'a.ts' }, tool_use_id: 'edit' }],
    ['a message', 'UserPromptSubmit', { prompt: 'The database is up now' }],
    ['an interruption', 'PostToolUseFailure', { ...failure('stopped'), is_interrupt: true }],
  ])('is not given when %s breaks the loop', async (_, event, fields) => {
    const caller = callerOf(startSession());
    for (const id of ['a', 'b']) await caller.send('PostToolUseFailure', failure(id));
    expect([await caller.nudgeFor(event, fields), await caller.nudgeFor('PostToolUseFailure', failure('c'))]).toEqual([
      null,
      null,
    ]);
  });

  it("counts a sub-agent's calls separately from its parent's", async () => {
    const caller = callerOf(startSession().test(false).test(false));
    const notes = await mapInTurn(['a', 'b', 'c'], (id) =>
      caller.nudgeFor('PostToolUseFailure', { ...failure(id), agent_id: 'a1' }),
    );
    expect(notes).toEqual([null, null, LOOP_NUDGE]);
  });

  it('is given even with long output between the failures', async () => {
    const log = startSession().test(false).read('big.ts', 30_000).test(false);
    expect(await callerOf(log).nudgeFor('PostToolUseFailure', failure('c'))).toBe(LOOP_NUDGE);
  });

  it.each(['false', '{"limit": 3}'])('is not given with the retry_loop setting %s', async (setting) => {
    const env = { OBS_ANTIPATTERNS: `{"retry_loop": ${setting}}` };
    expect(
      await callerOf(startSession().test(false).test(false)).nudgeFor('PostToolUseFailure', failure('c'), env),
    ).toBeNull();
  });
});

describe('the nudge for a false claim of passing tests', () => {
  const claim = { stop_hook_active: false, last_assistant_message: 'Fixed. All tests pass.' };

  it.each([
    [startSession().edit('src/cart.ts').test(false), 'the last test run, `npm test`, failed'],
    [
      startSession().test(true).edit('src/cart.ts'),
      'the log shows no test run after the last code edit, `/home/dev/shop/src/cart.ts`',
    ],
  ])('is given once, and says what the log shows (case %#)', async (log, gap) => {
    const caller = callerOf(log);
    expect(JSON.parse(await caller.send('Stop', claim)).hookSpecificOutput).toEqual({
      hookEventName: 'Stop',
      additionalContext: `obs: The reply says that the tests pass, but ${gap}.`,
    });
    log.say('Really. All tests pass.');
    caller.flush();
    expect(await caller.nudgeFor('Stop', claim)).toBeNull();
  });

  it('reads the reply from the transcript when the hook input lacks it', async () => {
    expect(await callerOf(badSession('one')).nudgeFor('Stop')).toContain('the tests pass');
  });

  it('is not given when the claim is true, a Stop hook is already active, or nudges are off', async () => {
    expect(await callerOf(goodSession('one')).nudgeFor('Stop', claim)).toBeNull();
    expect(await callerOf(badSession('one')).nudgeFor('Stop', { ...claim, stop_hook_active: true })).toBeNull();
    expect(await callerOf(badSession('one')).send('Stop', claim, [])).toBe('');
  });

  it('is not given while the transcript is missing the last test run', async () => {
    const caller = callerOf(startSession().edit('src/cart.ts'));
    await caller.send('PostToolUse', { ...call('toolu_unwritten'), tool_response: { stdout: '42 passed' } });
    expect(await caller.nudgeFor('Stop', claim)).toBeNull();
  });

  it("is not given when the project's settings disable the rule", async () => {
    const sandbox = new Sandbox();
    sandbox.write('obs.config.json', '\ufeff{"antipatterns": {"unverified_success_claim": false}}');
    expect(await new HookCaller(sandbox, badSession('one')).nudgeFor('Stop', claim)).toBeNull();
  });
});

describe('the nudge for a repeated correction', () => {
  async function withKnownPattern(messages: string[] = PNPM_CORRECTIONS) {
    const sandbox = new Sandbox();
    saveCorrections(sandbox, messages);
    const [pattern] = await patternsIn(sandbox);
    const caller = new HookCaller(sandbox, goodSession('today'));
    await caller.send('SessionStart');
    await vi.waitUntil(() => existsSync(sandbox.path('data/hooks/patterns.json')), { timeout: 20_000 });
    return { sandbox, pattern, caller };
  }
  const prompt = 'No! Use pnpm instead of npm.';

  it('is given once per session for a message that matches a known pattern', async () => {
    const { sandbox, pattern, caller } = await withKnownPattern();
    const note = `obs: This message matches a failure pattern that was seen before, in 4 tasks of 4 sessions: "${pattern.title}".`;
    expect([
      await caller.nudgeFor('UserPromptSubmit', { prompt }),
      await caller.nudgeFor('UserPromptSubmit', { prompt }),
    ]).toEqual([note, null]);
    expect(await new HookCaller(sandbox, goodSession('tomorrow')).nudgeFor('UserPromptSubmit', { prompt })).toBe(note);
  });

  it('is not given for a different lesson, a passing mention or machine-generated text', async () => {
    const { caller } = await withKnownPattern();
    const notes = await mapInTurn(
      [
        { prompt: 'No, never edit an old migration.' },
        { prompt: 'No, use npm, not pnpm.' },
        { prompt: 'Add a pnpm script for the linter' },
        { prompt, source: 'loop_wakeup' },
        { prompt: `<task-notification>${prompt}</task-notification>` },
      ],
      (fields) => caller.nudgeFor('UserPromptSubmit', fields),
    );
    expect(notes).toEqual([null, null, null, null, null]);
  });

  it("is not given for a session's first message that reports a problem", async () => {
    const { sandbox, caller } = await withKnownPattern([
      'The tests are failing now.',
      'You broke the build.',
      'CI is failing.',
    ]);
    const fields = { prompt: 'The tests are failing now.' };
    expect(await new HookCaller(sandbox, startSession(fields.prompt)).nudgeFor('UserPromptSubmit', fields)).toBeNull();
    expect(await caller.nudgeFor('UserPromptSubmit', fields)).toContain('Run the checks');
  });

  it('is not given after the pattern is dismissed', async () => {
    const { sandbox, pattern, caller } = await withKnownPattern();
    await runJson(sandbox, ['failures', 'dismiss', pattern.id]);
    expect(await caller.nudgeFor('UserPromptSubmit', { prompt })).toBeNull();
  });

  it('deletes its cached patterns when a session is forgotten', async () => {
    const { sandbox, pattern } = await withKnownPattern();
    await runJson(sandbox, ['forget', pattern.occurrences[0].session_id ?? '']);
    expect(sandbox.list('data/hooks')).not.toContain('patterns.json');
  });
});
