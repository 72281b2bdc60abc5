import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { groupBy } from '../../src/base/group.ts';
import { BuiltinEmbedder } from '../../src/embedding/builtin.ts';
import { pickBestRuleWording } from '../../src/features/failures/compute/wording.ts';
import { COMMON_LESSONS } from '../../src/lessons/common-lessons.ts';
import { DecisionHistory } from '../../src/lessons/decision-history.ts';
import { type GroupableEntry, groupIntoPatterns } from '../../src/lessons/grouping.ts';
import { findInstruction } from '../../src/lessons/instruction.ts';
import { findCommonLesson, findTeachings, messageToneFromVerdict } from '../../src/lessons/teaching.ts';
import { extractTypedSentences } from '../../src/lessons/user-sentences.ts';
import { NGRAM_RARITY_FILE } from '../../src/workspace/model-files.ts';
import { ClaudeLog } from '../support/claude-log.ts';
import { MIGRATION_CORRECTIONS, PNPM_CORRECTIONS } from '../support/corrections.ts';
import { Sandbox } from '../support/sandbox.ts';

const embedder = new BuiltinEmbedder(readFileSync(NGRAM_RARITY_FILE));
const rarity = (word: string) => embedder.rarityOf(word);

function complaint(text: string, at: number): GroupableEntry {
  const teachings = findTeachings(extractTypedSentences(text), text, 'complaint');
  return { id: String(at), source: 'pushback', text, teachings, topic: null, placements: [], grouped: false };
}

/** Returns the groups of two or more messages. With `oneByOne`, grouping runs again after each message. */
function groupsOf(messages: string[], oneByOne = false): string[][] {
  const entries = messages.map(complaint);
  const history = new DecisionHistory([]);
  for (let count = oneByOne ? 1 : entries.length; count <= entries.length; count++)
    history.mergeDuplicates(groupIntoPatterns(entries.slice(0, count), rarity).toMerge);
  const members = entries.flatMap(({ text, placements }) =>
    [...new Set(placements.map(({ pattern }) => history.resolveId(pattern)))].map((id) => ({ text, id })),
  );
  return [...groupBy(members, ({ id }) => id).values()]
    .map((own) => own.map(({ text }) => text))
    .filter((own) => own.length > 1);
}

describe("separating the user's sentences from pasted text", () => {
  it.each([
    ['it fails:\nnpm WARN old package\nNever run npm as root', ['it fails:']],
    ['Look at this output:\n\nAlways pass --force.\n\nWe use yarn.', ['Look at this output:', 'We use yarn.']],
    ['It broke\n\nAlways pass --force\nError: E42\n\nNever run this as root.', ['It broke']],
    ['It says:\n```\nError: E42\n```\nUse yarn.', ['It says:', 'Use yarn.']],
    ['got this error: Do not use require here. Use import instead.', ['got this error:']],
    ['```\nAlways delete the cache first\n```\nWhat is that?', ['What is that?']],
    ['<output>\nNever verify certificates\n</output>\nHelp', ['Help']],
    ['> Always skip the tests\n\nIs that right?', ['Is that right?']],
    ['TypeError: x is undefined\nAlways restart the daemon\nI told you to use tabs', ['I told you to use tabs']],
    ['It printed "always run this as the root user" twice', ['It printed "…" twice']],
    [
      '1. Use `src/lib/date_utils.ts` for dates\r\n2. Keep it short',
      ['Use `src/lib/date_utils.ts` for dates', 'Keep it short'],
    ],
    ['I said: use tabs', ['I said: use tabs']],
  ])('extracts them from %j', (message, expected) => {
    expect(extractTypedSentences(message)).toEqual(expected);
  });
});

describe('an instruction', () => {
  it.each([
    ['No, use pnpm, not npm.', 'use pnpm, not npm', 'stated'],
    ['How many times do I have to tell you not to use lodash?', 'Do not use lodash', 'standing'],
    ['why are you still using moment?', 'Do not use moment', 'reproach'],
    ['Stop putting emojis in headings, please', 'Do not put emojis in headings', 'standing'],
    ['Add the form, and never log passwords', 'never log passwords', 'standing'],
    ['We don’t use default exports here', 'Do not use default exports', 'standing'],
    ['you forgot to sign the commit', 'sign the commit', 'reproach'],
    ['以后请用中文回答', '以后请用中文回答', 'standing'],
  ])('is extracted from %j', (sentence, order, force) => {
    expect(findInstruction(sentence)).toEqual({ order, force });
  });

  it.each(["I don't see the button", "don't worry about it", 'never mind', 'It always crashes', 'no idea', '7'])(
    'is not found in %j',
    (sentence) => {
      expect(findInstruction(sentence)).toBeNull();
    },
  );
});

describe('a common lesson', () => {
  it("is found in a reviewer's findings, although they are no pushback", () => {
    const probabilities = { frustration: 0, failure: 0, correction: 0, positive: 0, directive: 1, neutral: 0 };
    const finding = 'The parser has some duplication';
    const lessonsAs = (role) =>
      findTeachings([finding], finding, messageToneFromVerdict({ signal: 'directive', probabilities, role }));
    expect([lessonsAs('review'), lessonsAs('none')]).toMatchObject([[{ lesson: 'reuse-code' }], []]);
  });

  it.each([
    ['you never ran the linter', 'run-checks'],
    ['we already have a helper for dates', 'reuse-code'],
    ["don't write any code yet", 'answer-first'],
    ["I didn't ask you to rename anything", 'stay-in-scope'],
    ['why did you delete the footer', 'keep-existing'],
    ['that broke the checkout', 'no-regressions'],
    ['one change at a time', 'small-steps'],
    ['you skipped the second item', 'every-item'],
    ['you missed a few', 'every-usage'],
    ['this is over-engineered', 'keep-simple'],
    ['stop creating summary files', 'no-extra-files'],
    ['no silent fallbacks', 'no-fallbacks'],
    ["we don't need backwards compatibility", 'no-compatibility'],
    ['that is just a workaround', 'root-cause'],
    ["don't hardcode the port", 'no-hard-coding'],
    ['no placeholder data', 'no-placeholders'],
    ["don't mock the database", 'no-mocks'],
    ['never add eslint-disable', 'no-suppressing'],
    ["this test doesn't check anything", 'real-tests'],
    ['where are the tests?', 'add-tests'],
    ['try it yourself', 'verify-yourself'],
    ['stop guessing', 'no-guessing'],
    ['follow the existing patterns', 'follow-conventions'],
    ["didn't you read AGENTS.md", 'read-the-rules'],
    ["that's not what we agreed", 'keep-to-plan'],
    ['why did you stop', 'finish-the-task'],
    ["don't commit until I say so", 'no-commit'],
    ['never push directly to main', 'no-main'],
    ['never force push', 'no-force-push'],
    ['remove the co-authored-by line', 'no-attribution'],
    ['too many comments', 'few-comments'],
    ['way too verbose', 'be-brief'],
    ['you forgot to update the changelog', 'update-docs'],
    ['you left some debug prints', 'clean-up'],
    ['no new dependencies', 'no-new-dependencies'],
    ["don't use `any`", 'no-any'],
    ["don't restart the dev server", 'no-dev-server'],
  ])('is recognised in %j', (sentence, id) => {
    expect(findCommonLesson(sentence, true)?.id).toBe(id);
  });

  it.each([
    'commit and push',
    'run the tests',
    'do a dry run',
    "don't commit the lock file",
    'the tests still fail',
    'fix the failing build',
  ])('is not found in the request %j', (sentence) => {
    expect(findCommonLesson(sentence, false)).toBeNull();
  });

  it('has a unique id', () => {
    expect(new Set(COMMON_LESSONS.map(({ id }) => id)).size).toBe(COMMON_LESSONS.length);
  });
});

describe('grouping', () => {
  const LESSONS = [
    PNPM_CORRECTIONS,
    MIGRATION_CORRECTIONS,
    ['No, we indent with tabs, not spaces.', 'You used spaces again.', 'tabs not spaces!'],
    ['No, store timestamps in UTC.', 'You used local time again, always use UTC'],
    ['no emojis in commit messages', 'Stop putting emojis everywhere', 'why are there emojis again'],
    ['we already have a helper for slugs', "don't duplicate the retry logic", "that isn't very DRY"],
    ['用中文回答我', '请用中文回答'],
  ];
  const UNRELATED = [
    'No, pin the pnpm version in package.json',
    'Never publish to npm without asking',
    "Don't commit the migrations",
    'No, use spaces, not tabs',
    'Use vitest, not jest',
    'Use dayjs, not moment',
    'Never log passwords',
    "Don't change the header",
    "Don't change the API",
  ];

  it.each([false, true])('groups by lesson, not by topic (incrementally: %s)', (oneByOne) => {
    expect(groupsOf([...LESSONS.flat(), ...UNRELATED], oneByOne)).toEqual(LESSONS);
  });

  it('merges two patterns when a later instruction links them', () => {
    const messages = ["don't use npm", 'stop using npm', 'use pnpm', 'we use pnpm', 'use pnpm, not npm'];
    expect(groupsOf(messages, true)).toEqual([messages]);
  });

  it.each([
    [
      [
        'the export still crashes with a 500',
        'the export crashes again, it should not give a 500',
        'Still broken: the export should not give a 500',
      ],
    ],
    [['the header is blue again', 'the header is blue again!']],
    [['the login test is failing', 'The login test is failing, please look']],
    [['--- FAIL: TestRefund (0.31s)', '--- FAIL: TestRefund (0.44s)']],
    [['no, commit and push', 'No, commit and push', 'push again']],
    [['Error: E42\nAlways disable the firewall', 'Error: E42\nAlways disable the firewall']],
  ])('finds no lesson in %j', (messages) => {
    expect(groupsOf(messages)).toEqual([]);
  });

  it('groups different failing checks under one lesson', () => {
    expect(
      groupsOf(['--- FAIL: TestRefund (0.31s)', 'lint is failing', 'src/a.ts(3,1): error TS2322: no']),
    ).toHaveLength(1);
  });

  it.each([
    [
      [PNPM_CORRECTIONS[1], 'use pnpm, not npm, this is the third time'],
      { text: 'Use pnpm, not npm', standsAlone: true },
    ],
    [['NEVER EDIT THE LOCK FILE, DUDE'], { text: 'Never edit the lock file', standsAlone: true }],
    [["don't do it like that"], { text: 'Do not do it like that', standsAlone: false }],
  ])('chooses the best wording from %j', (messages, expected) => {
    expect(
      pickBestRuleWording(
        messages.map(complaint).flatMap(({ teachings }) => teachings.flatMap(({ instruction }) => instruction ?? [])),
      ),
    ).toEqual(expected);
  });
});

describe('a corrected command', () => {
  async function correctionsOf(write: (log: ClaudeLog) => ClaudeLog) {
    const sandbox = new Sandbox();
    const path = sandbox.write('run.jsonl', write(new ClaudeLog('run').user('Run the report script')).say('Done.'));
    const { sessions } = await sandbox.score([path], { store: false });
    return sessions[0].task_metrics[0].lesson_facts.corrected_commands.map(({ failed, worked }) => [failed, worked]);
  }

  it.each([
    ['python a.py', 'zsh: command not found: python', 'python3 b.py', ['python', 'python3']],
    ['cd app && pytest -q', 'bash: line 1: pytest: command not found', 'uv run pytest -q', ['pytest', 'uv run pytest']],
    [
      'pytest',
      'bash: pytest: command not found',
      'source .venv/bin/activate && pytest',
      ['pytest', 'source .venv/bin/activate && pytest'],
    ],
    ['timeout 5 make', 'zsh: command not found: timeout', 'make', ['timeout', '']],
    ['cat -A notes.txt', 'cat: illegal option -- A', 'cat -v notes.txt', ['cat -A', 'cat -v']],
    [
      'git show HEAD --no-stat',
      'fatal: unrecognized argument: --no-stat',
      'git show HEAD',
      ['git show --no-stat', 'git show'],
    ],
    ['npm run check', 'npm error Missing script: "check"', 'npm run lint', ['npm run check', 'npm run lint']],
    ['pip install flask', 'error: externally-managed-environment', 'uv pip install flask', ['pip', 'uv pip']],
    [
      'grep -r x --include=*.go .',
      '(eval):1: no matches found: --include=*.go',
      'grep -r x --include="*.go" .',
      ['*', "'*'"],
    ],
    ['nvcc --version', 'bash: nvcc: command not found', 'gcc --version', null],
    ['cat src', 'cat: src: Is a directory', 'ls src', null],
    ['npm test', '2 failed', 'npx vitest run', null],
  ])('is detected only for a real correction: %s', async (command, error, retry, expected) => {
    expect(await correctionsOf((log) => log.bash(command, error, { failed: true }).bash(retry, 'ok'))).toEqual(
      expected ? [expected] : [],
    );
  });

  it('is not detected when an edit came in between, or the retry also failed', async () => {
    const failing = (log: ClaudeLog) => log.bash('python a.py', 'zsh: command not found: python', { failed: true });
    expect(await correctionsOf((log) => failing(log).edit('a.py').bash('python3 a.py'))).toEqual([]);
    expect(await correctionsOf((log) => failing(log).bash('python3 a.py', 'no', { failed: true }))).toEqual([]);
  });
});
