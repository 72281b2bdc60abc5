import { describe, expect, it } from 'vitest';
import { SuggestedCommands } from '../../src/analysis/suggested-commands.ts';
import { ClaudeLog, toJsonLines } from '../support/claude-log.ts';
import {
  dateFromNow,
  daysFromNow,
  MIGRATION_CORRECTIONS,
  PNPM_CORRECTIONS,
  runJson,
  taskLog,
} from '../support/corrections.ts';
import { Sandbox } from '../support/sandbox.ts';
import { runSuggestions, splitInShell } from '../support/suggestions.ts';

const FOLDER = "Ann's logs";
const FILTERS = ['--project', 'shop', '--agent', 'claude-code', '--days', '20', '--until', dateFromNow(-2)];
const REPORTS = [
  ['failures', 'list'],
  ['suggest'],
  ['similar', 'Add a column to the report', '--min-similarity', '0.1'],
  ['calibrate', '--prefer', 'I want it fast'],
  ['signals', 'list'],
  ['agent', 'vitals'],
  ['agent', 'lessons'],
];

function withHistory(folder: string): Sandbox {
  const sandbox = new Sandbox();
  const feedback = [...PNPM_CORRECTIONS, ...MIGRATION_CORRECTIONS.slice(0, 2), 'Thanks, that is perfect!'];
  for (const [at, text] of feedback.entries()) {
    const log = taskLog(`part ${at}`, at - 12, [text]);
    sandbox.write(`${folder}/${log.sessionId}.jsonl`, log);
  }
  return sandbox;
}

describe.skipIf(process.platform === 'win32')('suggested commands', () => {
  it.each(REPORTS)('of %s %s run, and keep the paths, filters and dates', async (...report) => {
    const commands = await runSuggestions(withHistory(FOLDER), [...report, FOLDER, ...FILTERS]);
    for (const command of commands.filter((each) => !/--help|^obs hook/.test(each))) {
      const kept = /^obs (?:receipt|signals label)/.test(command) ? [FOLDER] : [FOLDER, ...FILTERS];
      expect(splitInShell(command)).toEqual(expect.arrayContaining(kept));
    }
  });

  it.each([[[]], [['--no-store']]])('run on the default log folders with %j', async (flags) => {
    for (const report of [['score'], ...REPORTS])
      await runSuggestions(withHistory('.claude/projects/shop'), [...report, ...flags]);
  });

  it.each([[[]], [['--no-store']]])('of score run for a folder and for one file with %j', async (flags) => {
    const sandbox = withHistory(FOLDER);
    const commands = await runSuggestions(sandbox, ['score', FOLDER, ...flags]);
    expect(commands.join('\n')).toMatch(/obs receipt.*obs failures show/s);
    await runSuggestions(sandbox, ['score', `${FOLDER}/${sandbox.list(FOLDER)[0]}`, ...flags]);
  });

  it.each([['efficiency'], ['export'], ['agent', 'watchdog'], ['similar', 'Add a column'], ['failures', 'list']])(
    'lead from an empty window of %s to the newest session',
    async (...report) => {
      const commands = await runSuggestions(withHistory(FOLDER), [...report, FOLDER, '--days', '2']);
      expect(commands).toEqual([expect.stringContaining(`--until ${dateFromNow(-6)} --days 2`)]);
    },
  );

  it('in errors run', async () => {
    const sandbox = withHistory(FOLDER);
    const file = `${FOLDER}/${sandbox.list(FOLDER)[0]}`;
    await sandbox.obs(['score', file, '--out', 'our metrics']);
    await runSuggestions(sandbox, ['score', `our metrics/${sandbox.list('our metrics')[0]}`]);
    await runSuggestions(sandbox, ['signals', 'label', `${file}:2`, 'correction']);
    await runSuggestions(sandbox, ['signals', 'label', 'ffffffff', 'correction', '--from', FOLDER]);
    await sandbox.obs(['forget', file]);
    expect(await runSuggestions(sandbox, ['score', file])).toContainEqual(
      expect.stringMatching(/^obs forget .* --undo$/),
    );
  });

  it('name one session where several have the same id, or ids that start alike', async () => {
    const sandbox = new Sandbox();
    const ids = ['0190aaaa-0000-7000-8000-000000000001', '0190aaaa-0000-7000-8000-000000000002'];
    for (const sessionId of ids)
      sandbox.write(`${FOLDER}/${sessionId}.jsonl`, taskLog(sessionId, -3, [], { sessionId }));
    const original = taskLog('original', -3);
    sandbox.write(`${FOLDER}/${original.sessionId}.jsonl`, original);
    sandbox.write(`${FOLDER}/resumed.jsonl`, taskLog('resumed', -2, [], { sessionId: original.sessionId }));
    const { sessions } = await runJson(sandbox, ['score', FOLDER, '--out', 'metrics']);
    expect(sessions).toHaveLength(4);
    for (const paths of [[], [FOLDER], ['metrics']])
      for (const session of sessions) {
        const command = new SuggestedCommands({ paths }, sandbox.folder).receipt(session) as string;
        expect((await runJson(sandbox, splitInShell(command))).session_key).toBe(session.session_key);
      }
  });

  it.each([[[]], [['--no-store']]])(
    'tell apart two versions of a session that went different ways, with %j',
    async (flags) => {
      const sandbox = new Sandbox();
      const requests = ['Rename the invoice table in the billing service', 'Translate the checkout page into French'];
      const start = taskLog('start', -3);
      for (const [at, request] of requests.entries()) {
        const rest = new ClaudeLog(request, daysFromNow(-2), { sessionId: start.sessionId });
        rest.user(request).edit('src/a.ts').test(false).say('All tests pass.');
        sandbox.write(`${FOLDER}/${at}/${start.sessionId}.jsonl`, toJsonLines([...start.records, ...rest.records]));
      }
      const commands = await runSuggestions(sandbox, ['score', FOLDER, ...flags]);
      const shown: string[] = [];
      for (const command of commands) shown.push((await runJson(sandbox, splitInShell(command))).tasks[0].user_intent);
      expect(shown).toEqual(expect.arrayContaining(requests));
    },
  );
});
