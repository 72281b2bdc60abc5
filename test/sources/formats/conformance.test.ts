import { describe, expect, it } from 'vitest';
import { compareSessions, getEfficiency, type ScoreOptions, scoreSession } from '../../../src/index.ts';
import { metricsSchema } from '../../../src/metrics/schema.ts';
import { FORMATS } from '../../../src/sources/registry.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { cartFixSession, INJECTED_TEXT, MODEL, SessionScript } from './session-script.ts';
import { LAYOUTS, type Layout } from './writers/index.ts';

const REQUEST = 'Fix the rounding of the cart total';
const COMPLAINT = 'No, that is wrong. It still does not work.';
const MACHINE_MESSAGES = [
  `Another Claude session sent a message:\n<teammate-message teammate_id="qa">\n${COMPLAINT}\n</teammate-message>`,
  `${COMPLAINT}\n<!-- OMO_INTERNAL_INITIATOR -->`,
  'The app was quit while you were working. Please continue from where you left off.',
  `<heartbeat>\n<instructions>${COMPLAINT}</instructions>\n</heartbeat>`,
];
const startScript = () => new SessionScript().ask(REQUEST);

function scoreAs(layout: Layout, work: SessionScript, options: ScoreOptions = { intent: REQUEST }) {
  const sandbox = new Sandbox();
  return scoreSession(layout.write(sandbox, work), { ...sandbox.options, ...options });
}

it('has a test layout for every supported format', () => {
  expect(new Set(LAYOUTS.map(({ format }) => format))).toEqual(new Set(FORMATS.map(({ id }) => id)));
});

describe.each(LAYOUTS)('$name', (layout) => {
  const has = (fact: NonNullable<Layout['lacks']>[number]) => !layout.lacks?.includes(fact);
  const taskOf = async (work: SessionScript) => (await scoreAs(layout, work)).task_metrics[0];

  it('gives metrics that can be stored and read back', async () => {
    expect(metricsSchema.safeParse(await scoreAs(layout, cartFixSession())).error).toBeUndefined();
  });

  it('is detected, and has no unknown or malformed records', async () => {
    expect(await scoreAs(layout, cartFixSession())).toMatchObject({
      format: layout.format,
      agent: layout.agent,
      project: has('folder') ? 'shop' : null,
      totals: { tool_calls: 4, malformed_lines: 0, unknown_records: 0 },
    });
  });

  // Some layouts, such as a piped stream, are saved wherever the user chooses.
  if (layout.isInDefaultFolder)
    it('is found in its default folder', async () => {
      const sandbox = new Sandbox();
      const source = layout.write(sandbox, cartFixSession());
      expect(await sandbox.score([])).toMatchObject({ errors: [], sessions: [{ source }] });
      expect((await sandbox.report({ days: 9999, until: '2040-01-01' })).total_sessions).toBe(1);
    });

  it('does not treat injected text as a user message', async () => {
    const metrics = await scoreAs(layout, cartFixSession(), {});
    expect(JSON.stringify(metrics)).not.toContain(INJECTED_TEXT);
    expect(metrics.totals.human_messages).toBe(Number(has('people')));
    expect(metrics.task_metrics).toMatchObject([{ user_intent: has('prompts') ? REQUEST : '', pushback_count: 0 }]);
  });

  it('uses --intent only when the log has no prompt', async () => {
    const { task_metrics } = await scoreAs(layout, cartFixSession(), { intent: 'Round the total' });
    expect(task_metrics[0].user_intent).toBe(has('prompts') ? REQUEST : 'Round the total');
  });

  it('counts each token once, or gives null if tokens are not recorded', async () => {
    const work = cartFixSession();
    const { prompt, cached, output } = work.tokens;
    const { totals, task_metrics } = await scoreAs(layout, work);
    expect(totals.tokens).toEqual(
      has('tokens')
        ? { input: prompt - cached, cache_write: 0, cache_read: cached, output }
        : { input: null, cache_write: null, cache_read: null, output: null },
    );
    const countsTasks = has('tokens') && has('task tokens');
    expect(task_metrics[0].tokens_used).toBe(countsTasks ? 4 * 1500 + output : null);
    if (countsTasks) expect(task_metrics[0].model).toBe(MODEL);
    expect(totals.cost_usd).toBeNull();
  });

  it('measures working time, or gives null if times are not recorded', async () => {
    const responses = has('response times') ? 5 : 4;
    expect((await taskOf(cartFixSession())).wall_time).toBe(has('times') ? 4 * 18 + responses * 12 : null);
  });

  it('distinguishes failed from successful commands, or marks them unknown', async () => {
    const { totals, task_metrics } = await scoreAs(
      layout,
      startScript().run('ls src', 'cart.ts').run('./ship', 'no', 3).say('No.'),
    );
    const statuses = task_metrics[0].execution_trace.map(({ status }) => status);
    expect(statuses).toEqual(has('exit codes') ? ['ok', 'failed'] : ['unknown', 'unknown']);
    expect(totals.unrecorded_statuses).toBe(has('exit codes') ? undefined : 2);
  });

  // Some layouts do not record interruptions.
  if (has('interruptions'))
    it('counts an interruption once', async () => {
      expect(await taskOf(startScript().read('src/cart.ts').interrupt())).toMatchObject({
        outcome: 'interrupted',
        interruptions: 1,
      });
    });

  // The log of an unattended run has no messages from a person.
  if (has('people'))
    it('detects a correction, and starts a new task at a new request', async () => {
      const work = cartFixSession().ask(COMPLAINT).say('I see why.');
      const { task_metrics } = await scoreAs(
        layout,
        work.ask('Next, add a page that lists all orders').say('Which route?'),
      );
      expect(task_metrics.map((task) => task.pushback_count)).toEqual([1, 0]);
    });

  if (has('people'))
    it("takes only a person's own words for messages, whoever else writes as the user", async () => {
      const work = new SessionScript().ask(`# Files mentioned by the user:\n\n## a.png\n\n## My request:\n${REQUEST}`);
      for (const text of MACHINE_MESSAGES) work.say('Done.').ask(text);
      work
        .say('Done.')
        .ask(
          `Next, turn this mail into a ticket\n<pasted_content id="1a2b">\n${COMPLAINT}\n</pasted_content id="1a2b">`,
        );
      work.say('Done.').ask('Next, strip <!-- OMO_INTERNAL_INITIATOR --> from the export').say('Done.');
      const { totals, task_metrics } = await scoreAs(layout, work);
      expect([totals.human_messages, task_metrics[0].user_intent]).toEqual([3, REQUEST]);
      expect(task_metrics.filter((task) => task.pushback_count > 0)).toEqual([]);
    });

  if (has('people') && has('interruptions'))
    it('counts a message once if it is interrupted and sent again, and twice after a full answer', async () => {
      const pushbackAfter = async (work: SessionScript) => (await taskOf(work.say('I see why.'))).pushback_count;
      const complained = () => cartFixSession().ask(COMPLAINT).read('src/cart.ts');
      expect(await pushbackAfter(complained().interrupt().ask(`${COMPLAINT} For gift cards too.`))).toBe(1);
      expect(await pushbackAfter(complained().say('Fixed.').ask(COMPLAINT))).toBe(2);
    });

  it('counts work once if an earlier copy of its log is there too', async () => {
    const [sandbox, backup] = [new Sandbox(), new Sandbox()];
    const longer = cartFixSession().ask('Next, add a page that lists all orders').say('Which route?');
    const whole = [layout.write(sandbox, has('people') ? longer : cartFixSession())];
    const report = (paths: string[]) => getEfficiency({ ...sandbox.options, paths, days: 9999, until: '2040-01-01' });
    const { total_tasks, billed_tokens } = await report(whole);
    expect(await report([...whole, layout.write(backup, cartFixSession())])).toMatchObject({
      total_tasks,
      billed_tokens: { output: billed_tokens.output },
    });
  });

  if (has('results'))
    it.each([
      ['was denied', 'Permission for this command was denied.'],
      ['went to the background', 'Command was moved to the background (ID: b1).'],
    ])('gives no result to a check that %s', async (_, output) => {
      const work = startScript().edit('src/cart.ts', 'a', 'b').run('npm test', output).say('I changed the cart.');
      expect((await taskOf(work)).outcome).toBe('unverified');
    });

  if (has('tokens') && has('task tokens') && has('times') && has('response times') && has('people'))
    it('bills each response on its own day', async () => {
      const sandbox = new Sandbox();
      const paths = [layout.write(sandbox, cartFixSession('late', '2026-03-02T23:59:30.000Z'))];
      const outputOn = async (until: string) =>
        (await getEfficiency({ ...sandbox.options, paths, days: 1, until })).billed_tokens.output;
      expect([await outputOn('2026-03-02'), await outputOn('2026-03-03')]).toEqual([120, 480]);
    });

  it.each([
    ['repeated_read', startScript().read('a.ts').read('a.ts').read('a.ts').say('I have read it.')],
    ['unverified_success_claim', startScript().edit('src/cart.ts', 'a', 'b').say('All tests pass.')],
  ])('detects %s', async (id, work) => {
    expect((await taskOf(work)).antipatterns_detected).toEqual([id]);
  });

  // Cursor does not record tool results.
  if (layout.format !== 'cursor')
    it('detects the antipatterns that depend on tool results', async () => {
      const work = startScript().run('cat src/all.ts', 'line\n'.repeat(2500));
      for (let run = 0; run < 3; run++) work.run('npm test', 'Tests  1 failed | 41 passed (42)', 1);
      expect((await taskOf(work.say('One test is red.'))).antipatterns_detected).toEqual([
        'retry_loop',
        'no_structure_check_before_read',
      ]);
    });

  it('scores the same work like Claude Code: within 0.01, or 0.1 if the format records less', async () => {
    const unchecked = startScript()
      .read('src/cart.ts')
      .edit('src/cart.ts', 'a', 'b')
      .say('The cart total is now rounded.');
    // A log without tool results cannot show that a check passed.
    for (const work of has('results') ? [cartFixSession(), unchecked] : [unchecked]) {
      const [own, claudeCodeTask] = [await taskOf(work), (await scoreAs(LAYOUTS[0], work)).task_metrics[0]];
      const recordsAsMuch = (['tokens', 'task tokens', 'times', 'response times', 'exit codes'] as const).every(has);
      expect(Math.abs(own.overall_fitness - claudeCodeTask.overall_fitness)).toBeLessThan(recordsAsMuch ? 0.01 : 0.1);
    }
  });

  // A comparison needs two different agents.
  if (layout.agent !== 'claude-code')
    it('is compared with Claude Code using only the data that both formats record', async () => {
      const sandbox = new Sandbox();
      const paths = [LAYOUTS[0].write(sandbox, cartFixSession('a')), layout.write(sandbox, cartFixSession('b'))];
      const options = { ...sandbox.options, paths, intent: REQUEST, agents: ['claude-code', layout.agent] };
      const { metrics } = (await compareSessions(options)).comparisons[0];
      const [fitness, conformance] = ['fitness', 'conformance'].map((id) =>
        metrics.find(({ metric }) => metric === id),
      );
      expect(Math.abs(Number(fitness?.before) - Number(fitness?.after))).toBeLessThan(0.01);
      expect(conformance).toMatchObject(
        has('exit codes') ? { before: 0.75, after: 0.75 } : { verdict: 'not_recorded' },
      );
    });
});
