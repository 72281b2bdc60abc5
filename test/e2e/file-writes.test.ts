import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { allOrNothing } from '../../src/config/write-file.ts';
import { applyRules, listFailures, scorePaths, undoRules } from '../../src/index.ts';
import { mapInTurn } from '../support/in-turn.ts';
import { Machine } from '../support/machine.ts';

const GUARD = { guards: [{ metric: 'fitness', min: 0.1 }] };

function withRepeatedCorrection(settings: object = GUARD) {
  const machine = new Machine();
  const repository = machine.createRepository('repo', settings);
  machine.saveRepeatedCorrection(repository);
  return { machine, repository };
}

describe('a symlink in a cloned repository', () => {
  it.each([
    ['CLAUDE.md', ['suggest', '--apply', '--yes']],
    ['CLAUDE.md', ['suggest']],
    ['obs.config.json', ['suggest', '--apply', '--yes', '--guard']],
    ['obs.config.json', ['calibrate', '--prefer', 'I want it fast', '--save-project']],
    ['.claude/settings.json', ['hook', 'install', '--project', '--yes']],
    ['report.html', ['health-report', '--html', 'report.html']],
    ['rows.csv', ['export', '--out', 'rows.csv']],
    ['junit.xml', ['check', '--junit', 'junit.xml']],
    ['baseline.json', ['check', '--baseline', 'baseline.json', '--update-baseline']],
    ['failures.json', ['failures', 'export', 'failures.json']],
  ])('at %s is not written through by %j', async (name, args) => {
    const { machine, repository } = withRepeatedCorrection();
    rmSync(machine.path(`repo/${name}`), { force: true });
    machine.symlink(`repo/${name}`, machine.write('mine/file', ''));
    expect(await machine.obs(args, { cwd: repository })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('is a link to'),
    });
    expect([machine.read('mine/file'), machine.list('mine')]).toEqual(['', ['file']]);
  });

  it.each([
    ['.claude', 'mine', ['hook', 'install', '--local', '--yes']],
    ['.obs', 'mine', ['score', '--out', '.obs/metrics']],
    ['CLAUDE.md', 'mine/new', ['suggest', '--apply', '--yes']],
    ['CLAUDE.md', 'repo/.git/hooks/pre-commit', ['suggest', '--apply', '--yes']],
  ])('at %s creates no file in %s', async (name, target, args) => {
    const { machine, repository } = withRepeatedCorrection();
    mkdirSync(machine.path('mine'));
    machine.symlink(`repo/${name}`, machine.path(target));
    expect(await machine.exitCodeOf(args, repository)).toBe(2);
    expect([machine.list('mine'), machine.list('repo/.git')]).toEqual([[], []]);
  });

  it('in a session directory only prevents the metrics copy, as does a named pipe', async () => {
    const machine = new Machine();
    for (const name of ['linked', 'piped'])
      machine.write(`${name}/conversation.jsonl`, machine.finishedSession('/srv/shop'));
    machine.symlink('linked/observability_metrics.json', machine.write('thesis.txt', 'Chapter one'));
    execFileSync('mkfifo', [machine.path('piped/observability_metrics.json')]);
    expect(await machine.exitCodeOf(['score', 'linked', 'piped'])).toBe(0);
    expect([machine.read('thesis.txt'), machine.list().length]).toEqual(['Chapter one', 2]);
  });

  it("is followed if it stays inside the repository, as are the user's own symlinks", async () => {
    const { machine, repository } = withRepeatedCorrection();
    machine.symlink('repo/CLAUDE.md', machine.write('repo/docs/rules.md', '# Team\n'));
    machine.createRepository('.claude');
    machine.symlink('.claude/settings.json', machine.write('dotfiles/claude.json', '{}\n'));
    await applyRules(machine.optionsIn(repository));
    expect(await machine.exitCodeOf(['hook', 'install', '--yes'])).toBe(0);
    expect([machine.read('repo/docs/rules.md'), machine.read('dotfiles/claude.json')]).toEqual([
      expect.stringContaining('pnpm'),
      expect.stringContaining('SessionEnd'),
    ]);
  });
});

it.each([
  [['check', '--junit']],
  [['export', '--out']],
  [['health-report', '--html']],
  [['failures', 'export', '--text']],
  [['check', '--update-baseline', '--baseline']],
  [['suggest', '--apply', '--yes', '--file']],
])('%j never overwrites a transcript, stored metrics, a database or settings', async (args) => {
  const { machine } = withRepeatedCorrection();
  await machine.score([]);
  machine.symlink('alias.csv', machine.path('data/user.db'));
  const log = machine.finishedSession('/srv/shop');
  const paths = [
    machine.write('run.txt', log),
    machine.write('saved.log', Buffer.from(`\ufeff${log}`, 'utf16le')),
    machine.write('damaged.jsonl', 'no record is left'),
    machine.write('obs.config.json', `// Mine.\n${JSON.stringify(GUARD)}`),
    machine.write('.claude/settings.json', ''),
    machine.write('repo/.git/config', '[core]'),
    machine.path(`data/metrics/${machine.list()[0]}`),
    machine.path('alias.csv'),
  ];
  for (const path of paths) {
    const before = path.endsWith('alias.csv') ? null : readFileSync(path);
    expect([path, await machine.exitCodeOf([...args, path])]).toEqual([path, 2]);
    if (before) expect(readFileSync(path)).toEqual(before);
  }
  expect(machine.read('data/user.db')).toMatch(/^SQLite format 3/);
});

it('replaces an earlier report and keeps its file mode', async () => {
  const { machine, repository } = withRepeatedCorrection();
  const commands = [
    ['export', '--text', '--out', 'rows.ndjson'],
    ['export', '--format', 'otlp', '--out', 'otlp.json'],
    ['health-report', '--html', 'report.html'],
    ['check', '--junit', 'junit.xml'],
    ['failures', 'export', '--text', 'failures.json'],
  ];
  const modes = await mapInTurn(commands, async (args) => {
    const name = `repo/${args.at(-1)}`;
    expect(await machine.exitCodeOf(args, repository)).toBe(0);
    const isPrivate = machine.modeOf(name) === 0o600;
    chmodSync(machine.path(name), 0o664);
    return [isPrivate, await machine.exitCodeOf(args, repository), machine.modeOf(name)];
  });
  expect(modes).toEqual([true, false, true, false, true].map((hasText) => [hasText, 0, 0o664]));
});

it.each(['CLAUDE.local.md', '.cursorrules', '.cursor/rules/a.mdc', '.github/copilot-instructions.md'])(
  'never writes a report over the rules file %s',
  async (name) => {
    const { machine, repository } = withRepeatedCorrection();
    machine.write(`repo/${name}`, 'Use pnpm.');
    expect([await machine.exitCodeOf(['check', '--junit', name], repository), machine.read(`repo/${name}`)]).toEqual([
      2,
      'Use pnpm.',
    ]);
  },
);

it('does not overwrite a transcript named observability_metrics.json', async () => {
  const machine = new Machine();
  const other = String(machine.finishedSession('/srv/shop'));
  machine.write('run/conversation.jsonl', machine.finishedSession('/srv/shop'));
  machine.write('run/observability_metrics.json', other);
  await machine.score(['run']);
  expect(machine.read('run/observability_metrics.json')).toBe(other);
});

it('--out rejects the folder of the stored metrics', async () => {
  const { machine } = withRepeatedCorrection();
  await machine.score([]);
  await expect(machine.score([], { out: 'data/metrics', text: false })).rejects.toThrow('data that obs stores');
  expect(machine.filesContaining('data/metrics', 'pnpm')).toHaveLength(5);
});

it.each(['forget', 'score', 'receipt', 'check'])(
  '%s rejects an empty argument instead of using the working directory',
  async (command) => {
    const machine = new Machine();
    await machine.obs(['score', machine.write('repo/run.jsonl', machine.finishedSession('/srv/shop'))]);
    expect(await machine.obs([command, ''], { cwd: machine.createRepository('repo', GUARD) })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('empty argument'),
    });
    expect(machine.list()).toHaveLength(1);
  },
);

it('stored data is readable only by the user, even in an existing folder', async () => {
  const { machine } = withRepeatedCorrection();
  mkdirSync(machine.path('data/metrics'), { recursive: true, mode: 0o755 });
  await machine.score([]);
  const names = ['data/user.db', 'data/cache.db', `data/metrics/${machine.list()[0]}`, 'data/metrics'];
  expect(names.map((name) => machine.modeOf(name))).toEqual([0o600, 0o600, 0o600, 0o700]);
});

it("the metrics copy next to a transcript has permissions no wider than the transcript's", async () => {
  const machine = new Machine();
  const path = machine.write('run/conversation.jsonl', machine.finishedSession('/srv/shop'));
  await scorePaths(['run'], machine.options);
  chmodSync(path, 0o600);
  await scorePaths(['run'], machine.options);
  expect(machine.modeOf('run/observability_metrics.json')).toBe(0o600);
});

describe('applying and undoing rules with guards', () => {
  it('keeps file modes and comments, and undo removes both the rule and the guard', async () => {
    const { machine, repository } = withRepeatedCorrection();
    const settings = '{\n  // Agreed in March.\n  "target": 0.8\n}\n';
    for (const [name, text] of [
      ['CLAUDE.md', '# Team\n'],
      ['obs.config.json', settings],
    ])
      chmodSync(machine.write(`repo/${name}`, text), 0o664);
    await applyRules({ ...machine.optionsIn(repository), guard: true });
    expect(machine.read('repo/obs.config.json')).toMatch(/Agreed in March.*"guards"/s);
    await undoRules(machine.optionsIn(repository));
    expect([machine.read('repo/CLAUDE.md'), machine.read('repo/obs.config.json')]).toEqual(['# Team\n', settings]);
    expect([machine.modeOf('repo/CLAUDE.md'), machine.modeOf('repo/obs.config.json')]).toEqual([0o664, 0o664]);
  });

  it('changes all the files or none', async () => {
    const { machine, repository } = withRepeatedCorrection();
    await applyRules({ ...machine.optionsIn(repository), guard: true });
    const settings = machine.read('repo/obs.config.json');
    rmSync(machine.path('repo/obs.config.json'));
    machine.symlink('repo/obs.config.json', machine.write('elsewhere.json', settings));
    await expect(undoRules(machine.optionsIn(repository))).rejects.toThrow('is a link to');
    expect(machine.read('repo/CLAUDE.md')).toContain('pnpm');
    expect((await listFailures(machine.options)).patterns[0].state).toBe('watching');
  });

  it('restores the files if a later step fails', async () => {
    const machine = new Machine();
    const [kept, removed, made] = [
      machine.write('files/a', 'old'),
      machine.write('files/b', 'old'),
      machine.path('files/c'),
    ];
    const work = allOrNothing(async (write) => {
      write([
        { path: kept, content: 'new' },
        { path: removed, content: null },
        { path: made, content: 'new' },
      ]);
      expect([machine.read('files/a'), existsSync(removed), existsSync(made)]).toEqual(['new', false, true]);
      throw new Error('the database is full');
    });
    await expect(work).rejects.toThrow('the database is full');
    expect(machine.list('files').map((name) => machine.read(`files/${name}`))).toEqual(['old', 'old']);
  });
});
