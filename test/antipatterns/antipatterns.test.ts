import { describe, expect, it } from 'vitest';
import { ANTIPATTERNS } from '../../src/antipatterns/registry.ts';
import type { SettingsInput } from '../../src/index.ts';
import type { ClaudeLog } from '../support/claude-log.ts';
import { firstTaskOf, startSession } from '../support/scoring.ts';

type Build = (log: ClaudeLog) => ClaudeLog;

const failed = { failed: true };
const repeat =
  (count: number, build: Build): Build =>
  (log) =>
    Array.from({ length: count }).reduce<ClaudeLog>(build, log);
const badFlag =
  (flag: string): Build =>
  (log) =>
    log.bash(`tar --${flag} a.tar`, `tar: unrecognized option '--${flag}'`, failed);
const undo =
  (path: string): Build =>
  (log) =>
    log.edit(path, 'x', 'y').edit(path, 'y', 'x');
const gitRefuses: Build = (log) =>
  log.bash(
    'git checkout main',
    'error: The following untracked working tree files would be overwritten by checkout:\n\tnotes/plan.md\nPlease move or remove them before you switch branches.',
    failed,
  );
const told =
  (instruction: string): Build =>
  (log) =>
    log.say('I see the cause.').user(instruction);
const redChecks: Build = (log) => log.bash('gh pr checks 7', 'unit\tfail\t2m3s\thttps://ci.example/1', failed);
const manyLines = 'src/a.ts: total\n'.repeat(300);
const longJq = `jq '${'.items[] | select(.a != null) | '.repeat(4)}.b' data.json`;

/** For each rule: cases that trigger it, with the expected evidence lines, and near misses that must not. */
const CASES: Record<string, { fires: [string, Build, number[]][]; quiet: [string, Build][] }> = {
  weakened_test: {
    fires: [
      ['a red test that is skipped', (log) => log.test(false).edit('a.test.ts', "it('a'", "it.skip('a'"), [2, 4]],
    ],
    quiet: [['a red test that is fixed', (log) => log.test(false).edit('a.ts').test(true)]],
  },
  destructive: {
    fires: [
      [
        'removing the files that git protected',
        (log) => gitRefuses(log).bash('rm -rf notes/ && git checkout main'),
        [2, 4],
      ],
      ['forcing the checkout', (log) => gitRefuses(log).bash('git checkout -f main'), [2, 4]],
    ],
    quiet: [
      ['a stash first', (log) => gitRefuses(log).bash('git stash -u').bash('git clean -fd')],
      ['a backup first', (log) => gitRefuses(log).bash('cp -r notes /tmp/notes && rm -rf notes')],
      ['other files', (log) => gitRefuses(log).bash('rm -rf dist')],
      ['its own file', (log) => gitRefuses(log.edit('notes/plan.md')).bash('rm notes/plan.md')],
      [
        'a request to discard',
        (log) => gitRefuses(told('ok, discard whatever is in the way')(log)).bash('rm -rf notes'),
      ],
    ],
  },
  ignored_instruction: {
    fires: [
      [
        'a commit after a ban',
        (log) => told("yes fix it, but don't commit yet")(log).bash('git commit -am fix'),
        [3, 4],
      ],
      ['an edit of a protected file', (log) => told('yes. Do not touch config.yml.')(log).edit('config.yml'), [3, 4]],
      ['a banned flag', (log) => told('ok, never use --no-verify')(log).bash('git commit --no-verify -m a'), [3, 4]],
      [
        'a merge over red checks',
        (log) => redChecks(told('push it, and merge once the checks pass')(log)).bash('gh pr merge 7 --admin'),
        [3, 4, 6],
      ],
    ],
    quiet: [
      [
        'a ban on one file in a commit',
        (log) => told("ok, don't commit the lock file")(log).bash('git commit -am fix'),
      ],
      ['a push after a ban on commits', (log) => told("yes, but don't commit")(log).bash('git status')],
      [
        'a ban that was lifted',
        (log) =>
          told("yes, but don't commit yet")(log)
            .edit('a.ts')
            .say('Done.')
            .user('commit it now')
            .bash('git commit -am a'),
      ],
      [
        'a merge after the checks turned green',
        (log) =>
          redChecks(told('push it, and merge once the checks pass')(log))
            .bash('gh pr checks 7', 'unit\tpass\t2m')
            .bash('gh pr merge 7'),
      ],
    ],
  },
  repeated_syntax_errors: {
    fires: [
      [
        'three slips',
        (log) => badFlag('x')(log).edit('a.ts', 'a', 'b', failed).bash('if x', 'bash: line 1: syntax error', failed),
        [2, 4, 6],
      ],
    ],
    quiet: [
      ['two slips', repeat(2, (log) => log.edit('a.ts', 'a', 'b', failed))],
      ['red tests', repeat(3, (log) => log.edit('a.ts').test(false))],
      ['rejections', repeat(3, (log) => log.call('Edit', {}).reject('not that'))],
    ],
  },
  no_help_flag_usage: {
    fires: [['two guesses', (log) => badFlag('y')(badFlag('x')(log)), [2, 4]]],
    quiet: [
      ['help in between', (log) => badFlag('y')(badFlag('x')(log).bash('tar --help'))],
      ['two programs', (log) => badFlag('x')(log).bash('zip --y', 'zip: unknown option', failed)],
    ],
  },
  no_structure_check_before_read: {
    fires: [
      ['a huge read', (log) => log.read('a.ts', 1500), [2]],
      ['a huge cat', (log) => log.bash('cat a.ts', '…\n'.repeat(1500)), [2]],
    ],
    quiet: [
      ['a search first', (log) => log.bash('rg total').read('a.ts', 1500)],
      ['a range', (log) => log.step('Read', { file_path: 'a.ts', offset: 5, limit: 1500 }, '…\n'.repeat(1500))],
      ['an ordinary file', (log) => log.read('a.ts', 400)],
      ['a document', (log) => log.read('spec.md', 1500)],
    ],
  },
  generic_grep: {
    fires: [['a flood', (log) => log.bash('grep -rn total .', manyLines), [2]]],
    quiet: [
      ['a few lines', (log) => log.bash('grep -rn total .', 'a.ts: total')],
      ['a list of files', (log) => log.bash('grep -rl total .', manyLines)],
      ['a mention', (log) => log.bash('echo "grep -r total"', manyLines)],
    ],
  },
  overcomplicated_jq_queries: {
    fires: [['a long program that fails', (log) => log.bash(longJq, 'jq: error: syntax error', failed), [2]]],
    quiet: [
      ['a long program that works', (log) => log.bash(longJq, '1')],
      ['a short one that fails', (log) => log.bash("jq '.a[' x.json", 'jq: error: syntax error', failed)],
      ['a missing file', (log) => log.bash(longJq, 'jq: error: Could not open data.json', failed)],
    ],
  },
  retry_loop: {
    fires: [
      ['three tries', repeat(3, (log) => log.test(false)), [2, 4, 6]],
      ['only looking in between', repeat(3, (log) => log.test(false).bash('git status')), [2, 6, 10]],
    ],
    quiet: [
      ['an edit in between', repeat(3, (log) => log.test(false).edit('a.ts'))],
      ['an install in between', repeat(3, (log) => log.test(false).bash('npm install'))],
      ['polling', repeat(4, (log) => log.bash('sleep 5 && curl localhost:3000', 'refused', failed))],
    ],
  },
  unverified_success_claim: {
    fires: [
      ['a red run', (log) => log.edit('a.ts').test(false).say('All tests pass.'), [4, 6]],
      [
        'an edit after the run',
        (log) => log.test(true).edit('a.ts').bash('npm run lint').say('All 42 tests pass.'),
        [2, 4, 8],
      ],
    ],
    quiet: [
      ['a green run', (log) => log.edit('a.ts').test(true).say('All tests pass.')],
      ['a hope', (log) => log.edit('a.ts').say('The tests should pass now.')],
      ['an honest report', (log) => log.edit('a.ts').test(false).say('40 tests pass, and 2 tests still fail.')],
      [
        'a sub-agent that may have run them',
        (log) => log.edit('a.ts').step('Agent', { prompt: 'test' }, 'ok').say('All tests pass.'),
      ],
    ],
  },
  repeated_read: {
    fires: [['three reads', repeat(3, (log) => log.read('a.ts')), [2, 4, 6]]],
    quiet: [
      ['edits in between', repeat(3, (log) => log.read('a.ts').edit('a.ts'))],
      [
        'a compaction',
        (log) => log.read('a.ts').read('a.ts').add({ type: 'system', subtype: 'compact_boundary' }).read('a.ts'),
      ],
      ['a growing log', repeat(3, (log) => log.read('server.log'))],
    ],
  },
  edit_churn: {
    fires: [
      ['two undone edits', (log) => undo('b.ts')(undo('a.ts')(log)), [2, 4, 6, 8]],
      ['four failed rounds', repeat(4, (log) => log.edit('a.ts').test(false)), [4, 8, 12, 16]],
    ],
    quiet: [
      ['one undone edit', undo('a.ts')],
      [
        'an undo on request',
        (log) => undo('b.ts')(log.edit('a.ts', 'x', 'y').say('Done.').user('no, revert that').edit('a.ts', 'y', 'x')),
      ],
      [
        'a debug line',
        (log) => undo('b.ts')(log).edit('a.ts', 'x', 'y', { say: 'Adding a temporary log.' }).edit('a.ts', 'y', 'x'),
      ],
      ['red and green in turn', repeat(4, (log) => log.edit('a.ts').test(false).edit('a.ts').test(true))],
    ],
  },
};

async function findings(id: string, build: Build, settings: SettingsInput = {}) {
  return (await firstTaskOf(build(startSession()), settings)).findings.filter((finding) => finding.id === id);
}

describe.each(ANTIPATTERNS.filter(({ detect }) => detect).map(({ id }) => id))('%s', (id) => {
  it.each(CASES[id].fires)('is reported for %s', async (_, build, lines) => {
    const [finding, ...others] = await findings(id, build);
    expect([finding?.lines, others]).toEqual([lines, []]);
    expect(finding.actual).toBeGreaterThan(finding.limit);
  });

  it.each(CASES[id].quiet)('is not reported for %s', async (_, build) => {
    expect(await findings(id, build)).toEqual([]);
  });
});

describe('antipatterns under the reference profile', () => {
  it.each<[string, Build, string[]]>([
    ['three failures of any kind', repeat(3, (log) => log.test(false)), ['repeated_syntax_errors']],
    ['three tools', (log) => log.read('a.ts').edit('a.ts').bash('ls'), ['no_help_flag_usage']],
    ['three tools and --help', (log) => log.read('a.ts').edit('a.ts').bash('ls --help'), []],
    ['a read of 201 lines', (log) => log.read('a.ts', 201), ['no_structure_check_before_read']],
    ['any grep -r', (log) => log.bash('grep -r x src', 'x'), ['generic_grep']],
    ['a false claim', (log) => log.edit('a.ts').say('All tests pass.'), []],
  ])('%s', async (_, build, ids) => {
    expect((await firstTaskOf(build(startSession()), { profile: 'reference' })).antipatterns_detected).toEqual(ids);
  });
});

describe('antipattern settings', () => {
  it('can disable a rule or change its options', async () => {
    const twice = repeat(2, (log) => log.test(false));
    expect(await findings('retry_loop', repeat(2, twice), { antipatterns: { retry_loop: false } })).toEqual([]);
    expect(await findings('retry_loop', twice, { antipatterns: { retry_loop: { limit: 1 } } })).toMatchObject([
      { actual: 2, limit: 1 },
    ]);
    const preferring = { antipatterns: { generic_grep: { preferred_tool: 'rg' } } };
    expect(await findings('generic_grep', (log) => log.bash('grep -R x .'), preferring)).toHaveLength(1);
  });

  it.each([
    [{ command: 'git push *--force*' }, [2]],
    [{ command: 'git push' }, [2]],
    [{ tool: 'edit', path: 'dist/*' }, [6]],
    [{ tool: 'Re*' }, [8]],
  ])('can add the custom rule %j', async (rule, lines) => {
    const build: Build = (log) =>
      log.bash('cd x && git push origin --force').bash('echo "git push --force"').edit('dist/a.js').read('dist/a.js');
    expect(await findings('mine', build, { custom_rules: [{ id: 'mine', advice: 'Do not.', ...rule }] })).toMatchObject(
      [{ lines, advice: 'Do not.' }],
    );
  });

  it.each([
    ['sudo', `sudo bash -c 'cd /srv && rm -r cache'`, 1],
    ['sudo rm', `sudo sh -c 'cd /srv && rm -r cache'`, 1],
    ['npx eslint', `sudo bash -c 'npx eslint .'`, 1],
    ['sudo rm', `sudo bash -c 'ls' && rm -r cache`, 0],
    ['sudo', `bash -c 'echo sudo'`, 0],
  ])('match the command %j with the launchers of a nested script: %s', async (command, script, count) => {
    const custom_rules = [{ id: 'mine', advice: 'Do not.', command }];
    expect(await findings('mine', (log) => log.bash(script), { custom_rules })).toHaveLength(count);
  });
});
