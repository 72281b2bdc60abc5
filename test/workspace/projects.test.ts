import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { withFilterableHealthData } from '../../src/features/health/index.ts';
import {
  applyRules,
  exportFailures,
  frictionReport,
  healthReport,
  listFailures,
  listSessions,
  rate,
  recordFix,
  runChecks,
  vent,
} from '../../src/index.ts';
import { Machine } from '../support/machine.ts';
import { ROOT } from '../support/sandbox.ts';
import { startServer } from '../support/server.ts';

const caseFolder = (name: string) => join(ROOT, 'test/cases/reports', name);
const TOWN = 'https://git.example.com/town/api.git';
const SCHOOL = 'https://git.example.com/school/api.git';
const NO_FAILURE = { guards: [{ metric: 'failed_rate', max: 0 }] };

async function projectsOf(machine: Machine, options = {}): Promise<string[]> {
  return (await listSessions({ ...machine.options, ...options })).sessions.map(({ project }) => project).sort();
}

/** Copies a case to the default log folder, with `/tmp` moved into the sandbox. */
function copyCase(machine: Machine, name: string): void {
  for (const file of readdirSync(caseFolder(name))) {
    const log = readFileSync(join(caseFolder(name), file), 'utf8');
    machine.write(`.claude/projects/case/${file}`, log.replaceAll('/tmp/', `${machine.folder}/`));
  }
}

function saveCodexLog(machine: Machine, cwd: string, url: string, day = '2026-03-01'): string {
  const number = machine.list('.codex/sessions').length;
  const log = readFileSync(join(caseFolder('same-folder-name'), 'town.jsonl'), 'utf8')
    .replaceAll('/home/dev/town/api', cwd)
    .replace(TOWN, url)
    .replaceAll('000000000733', String(number).padStart(12, '0'))
    .replaceAll('2026-03-01T09', `${day}T${String(number).padStart(2, '0')}`);
  return machine.write(`.codex/sessions/rollout-${number}.jsonl`, log);
}

function createClone(machine: Machine, name: string, url: string, settings?: object): string {
  machine.write(`${name}/.git/config`, `[remote "origin"]\n\turl = ${url}\n`);
  return machine.createRepository(name, settings);
}

function git(machine: Machine, folder: string, ...args: string[]): void {
  mkdirSync(machine.path(folder), { recursive: true });
  const identity = ['-c', 'user.name=Dev', '-c', 'user.email=dev@example.com'];
  const env = { PATH: process.env.PATH, HOME: machine.folder };
  execFileSync('git', [...identity, ...args], { cwd: machine.path(folder), env, stdio: 'pipe' });
}

function createLibrary(machine: Machine): void {
  git(machine, 'library', 'init');
  git(machine, 'library', 'commit', '--allow-empty', '-m', 'Start');
}

describe('one Windows folder in several spellings', () => {
  const paths = [caseFolder('windows-case')];

  it.each([undefined, 'C:\\Work\\Library', 'c:/work/library/', '\\\\?\\C:\\WORK', '/c/work/library', 'library'])(
    'is one project, which --project %s finds',
    async (project) => {
      expect(await projectsOf(new Machine(), { paths, project })).toEqual(['Library', 'Library', 'Library']);
    },
  );

  it('is one project in scores and in shared metrics', async () => {
    const machine = new Machine();
    const { sessions } = await machine.score(paths, { out: 'out' });
    expect(sessions.map(({ project }) => project)).toEqual(['Library', 'Library', 'Library']);
    expect(await projectsOf(machine, { paths: ['out'] })).toEqual(['Library', 'Library', 'Library']);
  });

  it.each(['c:\\work', 'LIBRARY'])('has one alias under the key %s', async (key) => {
    const settings = { project_aliases: { [key]: 'loans' } };
    expect(await projectsOf(new Machine(), { paths, settings })).toEqual(['loans', 'loans', 'loans']);
  });

  it('includes Git Bash and WSL, while case counts in other paths', async () => {
    const machine = new Machine();
    for (const cwd of ['D:\\Work\\Shop', '/d/work/shop', '/mnt/d/WORK/SHOP', '/e/Bank', '/e/bank'])
      machine.saveLog(machine.finishedSession(cwd));
    expect(await projectsOf(machine)).toEqual(['Bank', 'Shop', 'Shop', 'Shop', 'bank']);
    expect(await projectsOf(machine, { project: '/e/bank' })).toEqual(['bank']);
  });
});

describe('two repositories with one name', () => {
  const paths = [caseFolder('same-folder-name')];
  const all = ['school/api', 'town/api', 'town/api'];

  it.each([
    [undefined, all],
    ['api', all],
    ['town/api', ['town/api', 'town/api']],
    ['git@git.example.com:school/api.git', ['school/api']],
    ['/home/dev/town', ['town/api']],
  ])('are two projects, and --project %s finds %j', async (project, expected) => {
    const machine = new Machine();
    expect(await projectsOf(machine, { paths, project })).toEqual(expected);
    expect(await projectsOf(machine, { paths, project, text: false })).toEqual(expected);
    const { sessions } = await machine.score(paths, { project });
    expect(sessions.map((session) => session.project).sort()).toEqual(expected);
  });

  it('keeps the short name while there is no clash, and again once the other is forgotten', async () => {
    const machine = new Machine();
    saveCodexLog(machine, '/a/api', TOWN);
    saveCodexLog(machine, '/b/API', 'Town/API');
    expect(await projectsOf(machine, { project: 'town/api' })).toEqual(['api', 'api']);
    const school = saveCodexLog(machine, '/c/api', SCHOOL);
    expect(await projectsOf(machine)).toEqual(all);
    await machine.obs(['forget', school]);
    expect(await projectsOf(machine)).toEqual(['api', 'api']);
  });

  it('names the host if nothing else differs', async () => {
    const machine = new Machine();
    for (const [at, url] of [TOWN, 'git@github.com:town/api.git', 'town/api'].entries())
      saveCodexLog(machine, `/${at}/api`, url);
    const names = ['git.example.com/town/api', 'github.com/town/api', 'github.com/town/api'];
    expect(await projectsOf(machine)).toEqual(names);
    expect(await projectsOf(machine, { project: names[0] })).toEqual([names[0]]);
  });

  it('gives the same name in every window, filter and command', async () => {
    const machine = new Machine();
    saveCodexLog(machine, '/a/api', SCHOOL, '2024-01-01');
    saveCodexLog(machine, '/b/api', TOWN);
    const { known } = await healthReport({ ...machine.options, until: '2026-03-02', days: 2, project: '/b' });
    expect(known.projects).toEqual(['school/api', 'town/api']);
    const [row] = (await listSessions({ ...machine.options, until: '2026-03-02', days: 2, text: false })).sessions;
    expect(row.project).toBe('town/api');
    expect(JSON.parse((await machine.obs(['receipt', row.id, '--json'])).stdout).project).toBe('town/api');
  });

  it('places a log without a remote by the disk, by its folder, or else under the short name', async () => {
    const machine = new Machine();
    saveCodexLog(machine, '/a/api', TOWN);
    saveCodexLog(machine, '/b/api', SCHOOL);
    const expected = {
      [createClone(machine, 'work/api', TOWN)]: 'town/api',
      '/b/api': 'school/api',
      '/Users/dev/town/api': 'town/api',
      '/unknown/api': 'api',
    };
    for (const [cwd, name] of Object.entries(expected)) {
      machine.saveLog(machine.finishedSession(cwd));
      expect(await projectsOf(machine, { project: cwd, agent: 'claude-code' })).toEqual([name]);
    }
  });

  it.each([
    [{ api: 'backend' }, ['backend', 'backend', 'backend']],
    [{ 'school/api': 'school' }, ['api', 'api', 'school']],
    [{ '/home/dev/school': 'team/api' }, ['api', 'api', 'team/api']],
  ])('applies the aliases %j', async (project_aliases, expected) => {
    const machine = new Machine();
    expect(await projectsOf(machine, { paths, settings: { project_aliases } })).toEqual(expected);
    expect(await projectsOf(machine, { paths, settings: { project_aliases }, project: 'api' })).toEqual(
      expected.filter((name) => name === 'api'),
    );
  });

  it('stores no credentials, and shares neither the host nor the owner', async () => {
    const machine = new Machine();
    saveCodexLog(machine, '/a/api', 'https://dev:hunter2@git.example.com/town/api.git');
    saveCodexLog(machine, '/b/api', SCHOOL);
    machine.saveLog(
      machine.finishedSession(createClone(machine, 'work/api', 'https://hunter2@git.example.com/town/api')),
    );
    await machine.score([], { out: 'out' });
    expect(machine.filesContaining('data', 'hunter2')).toEqual([]);
    for (const word of ['hunter2', 'example.com', 'town', 'school'])
      expect(machine.filesContaining('out', word)).toEqual([]);
    expect(new Set(await projectsOf(machine, { paths: ['out'] })).size).toBe(2);
    expect(await projectsOf(machine, { paths: ['out'], project: 'town/api' })).toHaveLength(2);
  });

  it("lets a repository's gate judge its own sessions only, on any machine", async () => {
    const machine = new Machine();
    const [town, school] = [
      createClone(machine, 'a/api', TOWN, NO_FAILURE),
      createClone(machine, 'b/api', SCHOOL, NO_FAILURE),
    ];
    machine.saveLog(machine.finishedSession(town));
    machine.saveLog(machine.finishedSession(school));
    saveCodexLog(machine, '/elsewhere/api', SCHOOL);
    machine.saveLog(machine.finishedSession('/elsewhere/api', { passes: false }));
    const check = (cwd: string, project?: string) => runChecks({ ...machine.optionsIn(cwd), project });
    expect(await check(town)).toMatchObject({ passed: true, total_sessions: 1, repository: 'town/api' });
    expect(await check(town, '.')).toMatchObject({ passed: true, total_sessions: 1 });
    expect(await check(school)).toMatchObject({ passed: false, total_sessions: 2, repository: 'school/api' });
    machine.saveLog(machine.finishedSession('/unknown/api', { passes: false }));
    for (const project of [undefined, '.', 'api']) expect((await check(town, project)).status).toBe('failed');
  });

  it("takes neither the last session nor an unanswered run from the other repository's logs", async () => {
    const machine = new Machine();
    const town = createClone(machine, 'a/api', TOWN);
    saveCodexLog(machine, '/x/api', TOWN);
    saveCodexLog(machine, '/y/api', SCHOOL, '2026-03-05');
    expect((await machine.score([], { cwd: town, last: true })).sessions).toMatchObject([
      { started_at: expect.stringContaining('03-01') },
    ]);
    const crashed = saveCodexLog(machine, '/z/api', TOWN);
    const lines = readFileSync(crashed, 'utf8').split('\n');
    writeFileSync(crashed, lines.slice(0, lines.findIndex((line) => line.includes('"user_message"')) + 1).join('\n'));
    const unansweredIn = async (project: string) =>
      (await machine.score(['.codex/sessions'], { project, failUnder: 0 })).gate.unanswered;
    expect([await unansweredIn('town/api'), await unansweredIn('school/api')]).toMatchObject([
      [{ source: crashed }],
      [],
    ]);
  });

  it('keeps ratings, vents, failures and fixes with their repository when a clash renames it', async () => {
    const machine = new Machine();
    const town = createClone(machine, 'a/api', TOWN);
    const [log] = machine.saveRepeatedCorrection(town);
    await rate(2, 'It ignored the lock file', { ...machine.options, session: log });
    await vent('Staging needs a login', machine.optionsIn(town));
    await applyRules(machine.optionsIn(town));
    const school = createClone(machine, 'b/api', SCHOOL);
    machine.saveRepeatedCorrection(school);

    const { entries, ratings, decisions } = await exportFailures(machine.options);
    expect(new Set(entries.map(({ project }) => project))).toEqual(new Set(['town/api', 'school/api']));
    expect(ratings).toMatchObject([{ project: 'town/api' }]);
    expect(decisions.filter(({ verb }) => verb === 'fix')).toMatchObject([{ projects: ['town/api'] }]);
    for (const [project, count] of Object.entries({ 'town/api': 1, api: 1, 'school/api': 0 }))
      expect((await frictionReport({ ...machine.options, project })).vents).toHaveLength(count);
    const [pattern] = (await listFailures({ ...machine.options, project: 'school/api' })).patterns;
    expect(pattern).toMatchObject({ projects: ['school/api'], count: 5 });
    await recordFix(pattern.id, { ...machine.optionsIn(school), project: '.', cause: 'No lock file' });
    expect((await exportFailures(machine.options)).decisions.at(-1)).toMatchObject({ projects: ['school/api'] });
  });
});

describe('--project with a path', () => {
  it.each([
    ['library', '.'],
    ['library', './'],
    ['library/src', '.'],
    ['library/src', '..'],
    ['library', 'src'],
    ['garden', '../library/'],
    ['garden', '~/library'],
    ['', 'library/src'],
    ['', 'link'],
    ['link', '.'],
  ])('run in ~/%s, %s finds the library', async (folder, project) => {
    const machine = new Machine();
    copyCase(machine, 'project-dot');
    for (const name of ['library/.git', 'library/src', 'garden']) mkdirSync(machine.path(name), { recursive: true });
    machine.symlink('link', machine.path('library'));
    expect(await projectsOf(machine, { cwd: machine.path(folder), project })).toEqual(['library']);
  });

  it.each([
    ['score'],
    ['export'],
    ['efficiency'],
    ['health-report'],
    ['drift'],
    ['agent', 'vitals'],
    ['failures', 'list'],
  ])('works for %s outside git too', async (...command) => {
    const machine = new Machine();
    copyCase(machine, 'project-dot');
    mkdirSync(machine.path('library'));
    const window = command[0] === 'score' ? [] : ['--until', '2026-03-10'];
    const { stdout } = await machine.obs([...command, ...window, '--project', '.', '--json'], {
      cwd: machine.path('library'),
    });
    const { total_sessions, sessions } = JSON.parse(stdout);
    expect(total_sessions ?? sessions.length).toBe(1);
  });

  it('prefers a project to a subfolder of that name, and finds nothing for a mistyped path', async () => {
    const machine = new Machine();
    const cwd = machine.createRepository('shop');
    mkdirSync(machine.path('shop/api'));
    for (const folder of [cwd, '/srv/api']) machine.saveLog(machine.finishedSession(folder));
    for (const [project, expected] of Object.entries({ api: ['api'], './api': ['shop'], './apl': [], '~': ['shop'] }))
      expect(await projectsOf(machine, { cwd, project })).toEqual(expected);
  });

  it('takes a subfolder in which sessions ran for those sessions alone', async () => {
    const machine = new Machine();
    const cwd = machine.createRepository('shop');
    mkdirSync(machine.path('shop/api'));
    for (const folder of [cwd, machine.path('shop/api')]) machine.saveLog(machine.finishedSession(folder));
    const count = async (project: string) => (await listSessions({ ...machine.options, cwd, project })).sessions.length;
    expect([await count('.'), await count('./api'), await count(machine.path('shop/api'))]).toEqual([2, 1, 1]);
  });

  it('follows aliases that split or join repositories', async () => {
    const machine = new Machine();
    const [shop, old] = [machine.createRepository('shop'), machine.createRepository('shop-v1')];
    mkdirSync(machine.path('shop/web'));
    for (const folder of [shop, `${shop}/web`, old]) machine.saveLog(machine.finishedSession(folder));
    const settings = { project_aliases: { [`${shop}/web`]: 'storefront', 'shop-v1': 'shop' } };
    expect(await projectsOf(machine, { settings, project: 'shop/web' })).toEqual(['storefront']);
    expect(await projectsOf(machine, { settings, project: './shop' })).toEqual(['shop', 'shop', 'storefront']);
  });

  it("still applies when the page's filters narrow the report", async () => {
    const machine = new Machine();
    const cwd = machine.createRepository('shop');
    machine.saveRepeatedCorrection(cwd);
    const view = (filters: object) =>
      withFilterableHealthData(
        { ...machine.optionsIn(cwd), project: '.' },
        (views) => views.filteredBy(filters).report,
      );
    const whole = await view({});
    expect(whole.total_sessions).toBe(5);
    expect({ ...(await view({ agent: 'claude-code' })), filters: null }).toMatchObject({
      total_sessions: 5,
      failure_patterns: whole.failure_patterns,
    });
  });

  it("is looked up on disk for the server's own flag, and never for a request", async () => {
    const machine = new Machine();
    for (const name of ['shop', 'bank']) machine.saveLog(machine.finishedSession(machine.createRepository(name)));
    const [limited, open] = [await startServer(machine, ['--project', './shop']), await startServer(machine)];
    const total = async ({ get }, query: string) => (await get(`/api/sessions${query}`)).body.total;
    expect([
      await total(limited, ''),
      await total(limited, '?project=/'),
      await total(limited, '?project=bank'),
    ]).toEqual([1, 1, 0]);
    expect([await total(open, '?project=./shop'), await total(open, '?project=~')]).toEqual([0, 0]);
  });
});

describe('a sibling worktree', () => {
  it("belongs to its repository's project, and changes no stored file", async () => {
    const machine = new Machine();
    copyCase(machine, 'sibling-worktree');
    const stored = () => machine.list().map((name) => machine.read(`data/metrics/${name}`));
    expect(await projectsOf(machine)).toEqual(['library', 'overdue-page']);
    const withoutDisk = stored();
    rmSync(machine.path('data'), { recursive: true });
    createLibrary(machine);
    git(machine, 'library', 'worktree', 'add', '../overdue-page');
    expect(await projectsOf(machine)).toEqual(['library', 'library']);
    expect(stored()).toEqual(withoutDisk);
  });

  it('includes its subfolders, but not another repository with a like name', async () => {
    const machine = new Machine();
    createLibrary(machine);
    git(machine, 'library', 'worktree', 'add', '../library-fix');
    git(machine, 'library-old', 'init');
    mkdirSync(machine.path('library-fix/src'));
    for (const name of ['library-fix/src', 'library-old']) machine.saveLog(machine.finishedSession(machine.path(name)));
    expect(await projectsOf(machine)).toEqual(['library', 'library-old']);
  });

  it.each([
    ['removed after a report saw it', true, false],
    ['removed after a report saw it, with files left behind', true, true],
    ['deleted before any report, and not pruned', false, false],
  ])('stays in the project when %s', async (_, wasSeen, leavesFiles) => {
    const machine = new Machine();
    copyCase(machine, 'sibling-worktree');
    createLibrary(machine);
    git(machine, 'library', 'worktree', 'add', '../overdue-page');
    if (wasSeen) {
      await projectsOf(machine);
      git(machine, 'library', 'worktree', 'remove', '../overdue-page');
    } else rmSync(machine.path('overdue-page'), { recursive: true });
    if (leavesFiles) machine.write('overdue-page/.cache/log', '');
    expect(await projectsOf(machine)).toEqual(['library', 'library']);
  });

  it.each(['bare/library.git', 'bare/library/.bare'])(
    'of the bare repository %s has its name and remote',
    async (bare) => {
      const machine = new Machine();
      createLibrary(machine);
      git(machine, '', 'clone', '--bare', 'library', bare);
      git(machine, bare, 'remote', 'set-url', 'origin', 'git@example.com:town/library.git');
      for (const branch of ['one', 'two']) {
        git(machine, bare, 'worktree', 'add', machine.path(branch));
        machine.saveLog(machine.finishedSession(machine.path(branch)));
      }
      for (const project of ['.', 'town/library'])
        expect(await projectsOf(machine, { cwd: machine.path('one'), project })).toEqual(['library', 'library']);
    },
  );
});
