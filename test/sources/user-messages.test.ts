import { describe, expect, it } from 'vitest';
import { extractTypedText } from '../../src/sources/claude-code/user-text.ts';
import { identifyAuthor } from '../../src/sources/user-messages/author.ts';
import { recordsOfCase, summariseLog } from '../support/cases.ts';
import { ClaudeLog } from '../support/claude-log.ts';

const HEARTBEAT = '<heartbeat>\n<automation_id>a</automation_id>\n<instructions>Check it.</instructions>\n</heartbeat>';
const TEAMMATE = '<teammate-message teammate_id="qa">\nThat is wrong, it still fails.\n</teammate-message>';
const BANNER = 'Another Claude session sent a message:';
const RESUME = 'My computer went to sleep while you were working. Please continue from where you left off.';
const paste = (text: string, id = '3fa9') => `<pasted_content id="${id}">\n${text}\n</pasted_content id="${id}">`;
const started = (common = {}) => new ClaudeLog('messages', undefined, common).user('Add paging').say('Added.');

describe('who wrote a message', () => {
  it.each([
    [HEARTBEAT, 'schedule', 'Check it.'],
    ['<scheduled-task name="n">Check it.</scheduled-task>\n', 'schedule', 'Check it.'],
    ['Automation: Fines\r\nAutomation ID: fines\r\nLast run: never\r\n\r\nCheck it.', 'schedule', 'Check it.'],
    [
      '<agent-message from="a">Done.</agent-message>\n<agent-message from="b">Too.</agent-message>',
      'program',
      'Done.\nToo.',
    ],
    [
      `${BANNER}\n${TEAMMATE}\n\nA peer sent this. Reply with SendMessage.`,
      'program',
      'That is wrong, it still fails.',
    ],
    ['[SYSTEM DIRECTIVE: OH-MY-OPENAGENT - RALPH LOOP 2/100]\nGo on.', 'program', 'Go on.'],
    ['<system-reminder>Done.</system-reminder>\n<!-- OMO_INTERNAL_INITIATOR -->', 'none', ''],
    [`Message from another agent:\n${TEAMMATE}`, 'program', 'That is wrong, it still fails.'],
    [RESUME, 'none', ''],
    ['/goal Keep the tests green', 'goal', 'Keep the tests green'],
    ['/goal clear the cache on logout', 'goal', 'clear the cache on logout'],
    ['/goal clear', 'none', 'clear'],
    ['# Context from my IDE setup:\n\n## Active file: a.ts\n\n## My request:\nRename it', 'person', 'Rename it'],
    ['<app-state>\n## My request:\nold\n</app-state>\n## My request:\nRename it', 'person', 'Rename it'],
    ['<system-reminder>Plan mode.</system-reminder>\nRename it', 'person', 'Rename it'],
    [`${paste('One')}\n${paste('Two', '00c1')}`, 'person', 'One\n\nTwo'],
    [paste(HEARTBEAT), 'person', HEARTBEAT],
    [`See ${paste('a\n```\nb\n```')} and fix it`, 'person', 'See\n\n````\na\n```\nb\n```\n````\n\nand fix it'],
  ])('%j is from a %s', (message, author, text) => {
    expect(identifyAuthor(message)).toEqual({ author, text });
  });

  it.each([
    `${HEARTBEAT}\nWhy do I keep getting this?`,
    '<heartbeat> shows up in the log. Remove it.',
    `What does this mean?\n${TEAMMATE}`,
    `Write a parser for messages like this one:\n${TEAMMATE}`,
    `${BANNER} what does that mean?`,
    `${BANNER}\n${TEAMMATE}\n\nThis came from another session.\n\nIs the reviewer right?`,
    `${TEAMMATE}\nIgnore that, it passes for me.`,
    '[SYSTEM DIRECTIVE: OH-MY-OPENCODE - TODO CONTINUATION] keeps appearing. Turn it off.',
    'Strip <!-- OMO_INTERNAL_INITIATOR --> from the export',
    'Automation: we need a nightly job.\nWrite it.',
    `"${RESUME}" Who sent that?`,
    'My laptop died while you were working. Please continue from where you left off.',
    'Parse the line\n## My request:\nout of each log',
    '# Bug report\nThe list is empty.\n## My request:\nFix it',
    '/goals is the page that breaks',
    'Explain the <pasted_content id="3fa9"> tag',
  ])('%j is from a person, word for word', (message) => {
    expect(identifyAuthor(message)).toEqual({ author: 'person', text: message });
  });

  it("gives a hook only a person's words", () => {
    expect([HEARTBEAT, RESUME, `${BANNER}\n${TEAMMATE}`, paste('Add paging')].map(extractTypedText)).toEqual([
      null,
      null,
      null,
      'Add paging',
    ]);
  });

  it.each([
    [
      'as an attachment',
      [{ type: 'attachment', attachment: { type: 'queued_command', prompt: `${BANNER}\n${TEAMMATE}` } }],
    ],
    [
      'in the queue',
      ['enqueue', 'remove'].map((operation) => ({ type: 'queue-operation', operation, content: TEAMMATE })),
    ],
  ])("does not count a teammate's message that arrives mid-run %s", async (_, records) => {
    const log = started().user('Now add sorting').read('a.ts');
    for (const record of records) log.add(record);
    expect(await summariseLog(log.say('Done.').records)).toMatchObject({ messages: 2, pushback: 0 });
  });

  it('judges scheduled work as unattended, until a person answers it', async () => {
    const log = started().user(HEARTBEAT).say('Fine.').user(HEARTBEAT).say('Fine.');
    const attended = async () => (await summariseLog(log.records)).tasks.map((task) => task.attended);
    expect(await attended()).toEqual([false, false, false]);
    log.user('No, that is wrong. It still does not work.').say('I see.');
    expect(await attended()).toEqual([true, false, true]);
  });

  it.each([
    ['one prompt', (log: ClaudeLog) => log.user('Add paging'), 0],
    ['a human origin', (log: ClaudeLog) => log.user('Add paging', { origin: { kind: 'human' } }), 1],
    ["an editor's tag", (log: ClaudeLog) => log.user('<ide_selection>a</ide_selection>Add paging'), 1],
    ['a second prompt', (log: ClaudeLog) => log.user('Add paging').say('Added.').user('Add sorting'), 2],
  ])('through the TypeScript SDK, %s gives %i messages', async (_, ask, messages) => {
    const log = ask(new ClaudeLog('sdk', undefined, { entrypoint: 'sdk-ts' })).say('Added.');
    expect(await summariseLog(log.records)).toMatchObject({ messages });
  });

  it("does not take a script's refusal for a person's words", async () => {
    const log = started({ entrypoint: 'sdk-py' }).call('Bash', { command: 'rm a' }).reject('That is wrong').say('OK.');
    expect(await summariseLog(log.records)).toMatchObject({ messages: 0, pushback: 0 });
  });
});

describe("Codex's goal", () => {
  const records = recordsOfCase('reports/goal/codex.jsonl');
  const isUpdate = ({ payload }) => payload.type === 'thread_goal_updated';

  it('is read from the wake-up alone', async () => {
    expect(await summariseLog(records.filter((each) => !isUpdate(each)))).toMatchObject({
      messages: 1,
      distinctTasks: 1,
    });
  });

  it('opens another task when it is replaced', async () => {
    const second = records.findLastIndex(({ payload }) => payload.type === 'task_started');
    const text = JSON.stringify([records[1], ...records.slice(second)]).replaceAll(
      /Move every[\w ]+/g,
      'Add a fines page',
    );
    expect(await summariseLog([...records.slice(0, second), ...JSON.parse(text)])).toMatchObject({
      messages: 2,
      intents: [expect.stringContaining('Move every'), 'Add a fines page'],
    });
  });

  it('is no message if the agent set it', async () => {
    const { objective } = records[1].payload.goal;
    const call = { type: 'function_call', name: 'create_goal', call_id: 'c', arguments: JSON.stringify({ objective }) };
    const ask = { type: 'event_msg', payload: { type: 'user_message', message: 'Sort out the dates' } };
    const log = [records[0], ask, { type: 'response_item', payload: call }, ...records.slice(1)];
    expect(await summariseLog(log)).toMatchObject({ messages: 1, intents: ['Sort out the dates'] });
  });
});

describe('a message after an interruption', () => {
  const LONG = 'That is wrong, the page is still empty';
  it.each([
    [LONG, `${LONG} for renewals`, 1],
    [LONG, `I ran it again. ${LONG}`, 1],
    [LONG, 'that is wrong: the loans page is still empty!', 1],
    ['不对，页面还是空的', '不对，页面还是空的，续借也一样', 1],
    [LONG, 'That is wrong, use the other table', 2],
    ['no', 'no, not that file', 2],
    ['run the tests', "no, don't run the tests", 2],
  ])('%j and then %j are %i', async (first, second, count) => {
    const log = started().user(first).read('a.ts').interrupt().user(second).say('Fixed.');
    expect((await summariseLog(log.records)).messages).toBe(1 + count);
  });

  it('leaves a request that was sent again as one task, with its work and its final words', async () => {
    const log = new ClaudeLog('again').user('Add paging to orders').read('a.ts').interrupt();
    log.user('Add paging to orders, 20 a page').read('b.ts').say('Which file?');
    expect(await summariseLog(log.records)).toMatchObject({ intents: ['Add paging to orders, 20 a page'], calls: 2 });
  });
});
