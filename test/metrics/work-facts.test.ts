import { describe, expect, it } from 'vitest';
import { withoutText } from '../../src/metrics/transcript-text.ts';
import { type ClaudeLog, toJsonLines } from '../support/claude-log.ts';
import { firstTaskOf, metricsOf, startSession } from '../support/scoring.ts';

type AddSteps = (log: ClaudeLog) => ClaudeLog;
const workOf = async (request: string | undefined, work: AddSteps) =>
  (await firstTaskOf(work(startSession(request)).say('Done.'))).work;

describe('the category of a task', () => {
  it.each<[string | null, string, AddSteps]>([
    ['code', 'Add paging', (log) => log.edit('src/list.ts').edit('README.md').edit('docs/list.md')],
    ['code', 'Add paging, then clean up', (log) => log.edit('src/list.ts')],
    ['cleanup', 'Refactor the cart so that we can add coupons', (log) => log.edit('src/cart.ts')],
    ['cleanup', 'Fix the lint errors', (log) => log.edit('src/cart.ts')],
    ['cleanup', 'Ship it', (log) => log.bash('git status').bash('git commit -m "Round the total"')],
    ['content', 'Explain paging to users', (log) => log.read('src/list.ts').edit('docs/list.md')],
    ['content', 'Draft a release note', (log) => log],
    ['research', 'Why is the total wrong?', (log) => log.read('src/cart.ts').bash('git log')],
    ['research', 'Why is the total wrong?', (log) => log.edit('/tmp/probe.py').bash('python /tmp/probe.py')],
    [null, 'See to the cart', (log) => log.step('Task', { prompt: 'See to it' }, 'Done.')],
  ])('is %s for "%s"', async (category, request, work) => {
    expect((await workOf(request, work))?.category).toBe(category);
  });
});

describe('a self-correction', () => {
  const missed = { failed: true };
  it.each<[string, number, AddSteps]>([
    ['an edit after a red check', 1, (log) => log.edit('a.ts').test(false).read('b.ts').edit('b.ts').test(true)],
    ['an edit after a look at the diff', 1, (log) => log.edit('a.ts').bash('git diff').edit('a.ts')],
    ['an edit after reading the text again', 1, (log) => log.edit('a.md').read('a.md').edit('a.md')],
    ['a red test that is itself put right', 1, (log) => log.edit('a.test.ts').test(false).edit('a.test.ts')],
    ['a check that passes', 0, (log) => log.edit('a.ts').test(true).edit('a.ts')],
    ['a red check that is left', 0, (log) => log.edit('a.ts').test(false)],
    ['a red check that passes when run again', 0, (log) => log.edit('a.ts').test(false).test(true).edit('a.ts')],
    ['a check that was red before any edit', 0, (log) => log.test(false).edit('a.ts').edit('a.ts').test(true)],
    ['a test that is written first', 0, (log) => log.edit('a.test.ts').test(false).edit('a.ts').test(true)],
    [
      'a read after an edit that missed',
      0,
      (log) => log.edit('a.ts').edit('a.ts', 'x', 'y', missed).read('a.ts').edit('a.ts'),
    ],
    [
      'an edit after a message',
      0,
      (log) => log.edit('a.ts').test(false).say('Red.').user('No, that is wrong.').edit('a.ts'),
    ],
  ])('%s counts as %i', async (_, count, work) => {
    expect((await workOf(undefined, work))?.self_corrections).toHaveLength(count);
  });

  it('is marked as requested when the prompt asked for it', async () => {
    const work = await workOf('Add paging, and keep going until the tests pass', (log) =>
      log.edit('a.ts').test(false).edit('a.ts'),
    );
    expect(work).toEqual({ category: 'code', files_changed: 1, self_corrections: [{ after_line: 1, asked: true }] });
  });
});

const at = (seconds: number) => new Date(Date.UTC(2026, 2, 2, 10, 0, seconds)).toISOString();
const codex = (...items: [string, object][]) =>
  toJsonLines(
    [
      ['session_meta', { id: 'one', cwd: '/home/dev/shop', cli_version: '0.100.0' }],
      ['event_msg', { type: 'user_message', message: 'Say hello' }],
      ['response_item', { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Hello.' }] }],
      ...items,
    ].map(([type, payload], line) => ({ timestamp: at(line), type, payload })),
  );

describe('the skills and lessons that a session loaded', () => {
  const namesIn = async (log: { toString(): string }) =>
    (await metricsOf(log)).loaded?.map(({ kind, name }) => `${kind} ${name}`);

  it('list each one once, however it was loaded', async () => {
    const log = startSession()
      .step('Skill', { skill: 'kit:review' }, 'Launching skill')
      .user([{ type: 'text', text: 'Base directory for this skill: C:\\kit\\skills\\review\n\n# Review' }], {
        isMeta: true,
      })
      .add({ type: 'attachment', attachment: { type: 'nested_memory', path: '/home/dev/shop/.claude/rules/money.md' } })
      .read('lessons/git/rebase.md')
      .bash('cat .agents/skills/deploy/SKILL.md')
      .say('Done.');
    expect(await namesIn(log)).toEqual([
      'skill review',
      'lesson rules/money.md',
      'lesson lessons/git/rebase.md',
      'skill deploy',
    ]);
    expect(withoutText(await metricsOf(log)).loaded).toBeUndefined();
  });

  it('exclude a skill that failed to load, a file being edited, and similarly named files', async () => {
    const log = startSession()
      .step('Skill', { skill: 'gone' }, 'Unknown skill', { failed: true })
      .read('skills/review/SKILL.md')
      .edit('skills/review/SKILL.md')
      .read('docs/rules/no-undef.md')
      .read('lessons/README.md')
      .say('Done.');
    expect(await namesIn(log)).toEqual([]);
  });

  it('are also read from Codex and gptme logs', async () => {
    const text = '<skill>\n<name>deploy</name>\n<path>/s/deploy/SKILL.md</path>\nSteps\n</skill>';
    expect(
      await namesIn(
        codex(['response_item', { type: 'message', role: 'user', content: [{ type: 'input_text', text }] }]),
      ),
    ).toEqual(['skill deploy']);
    const gptme = [
      {
        role: 'system',
        content: 'You are gptme v0.30.0, a general-purpose AI assistant powered by LLMs.',
        pinned: true,
        hide: true,
      },
      { role: 'user', content: 'Say hello' },
      {
        role: 'system',
        content: '# Relevant Lessons\n\n## Be brief\n\n*Path: /home/dev/notes/brief.md*\n',
        hide: true,
      },
      { role: 'assistant', content: 'Hello.' },
    ];
    expect(await namesIn(toJsonLines(gptme.map((each, line) => ({ ...each, timestamp: at(line) }))))).toEqual([
      'lesson brief.md',
    ]);
  });
});

describe('the rate limits that a log records', () => {
  const count = (rate_limits: object): [string, object] => [
    'event_msg',
    { type: 'token_count', info: null, rate_limits },
  ];

  it('keep the last reading of each limit', async () => {
    const log = codex(
      count({ limit_id: 'codex', primary: { used_percent: 3, window_minutes: 300, resets_at: 1772456400 } }),
      count({ primary: { used_percent: 4, window_minutes: 300, resets_in_seconds: 6 }, secondary: null }),
      count({ limit_id: 'codex_small', limit_name: 'Small', primary: { used_percent: 9, window_minutes: 300 } }),
      count({ secondary_used_percent: 50, secondary_window_minutes: 10_080 }),
      count({ primary: null, secondary: null }),
    );
    expect((await metricsOf(log)).limits).toEqual([
      { name: null, window_minutes: 300, used_percent: 4, at: at(4), resets_at: at(10) },
      { name: 'Small', window_minutes: 300, used_percent: 9, at: at(5), resets_at: null },
      { name: null, window_minutes: 10_080, used_percent: 50, at: at(6), resets_at: null },
    ]);
  });

  it('are read from a stream only when it reports utilization', async () => {
    const events = [
      { status: 'allowed', rateLimitType: 'five_hour' },
      { status: 'allowed_warning', rateLimitType: 'seven_day_opus', utilization: 0.85, resetsAt: 1772456400 },
    ].map((rate_limit_info) => ({ type: 'rate_limit_event', session_id: 'one', rate_limit_info }));
    const result = { type: 'result', subtype: 'success', session_id: 'one', result: 'Hello.' };
    expect((await metricsOf(toJsonLines([...events, result]))).limits).toMatchObject([
      { name: 'opus', window_minutes: 10_080, used_percent: 85, resets_at: '2026-03-02T13:00:00.000Z' },
    ]);
  });
});
