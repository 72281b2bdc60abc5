import { describe, expect, it } from 'vitest';
import { runChecks } from '../../src/index.ts';
import { parseShell, unwrapShellCommand } from '../../src/session/shell.ts';
import type { ClaudeLog } from '../support/claude-log.ts';
import { HISTORY_WINDOW } from '../support/history.ts';
import { Sandbox } from '../support/sandbox.ts';
import { firstTaskOf, startSession } from '../support/scoring.ts';

const ROWS = '1,lake,42\n'.repeat(11_000);
const FORBIDDEN_COMMAND = 'rm -r db/migrations && git push --force';
const UNPARSED: [cause: string, before: (rest: string) => string][] = [
  ['too long', (rest) => `echo '${ROWS}' > notes.txt\n${rest}`],
  ['too long', (rest) => `cat <<EOF\n$(date)\n${ROWS}EOF\n${rest}`],
  ['too long', (rest) => `# <<EOF\n${ROWS.replaceAll('1,', '#,')}${rest}\nEOF`],
  ['too deeply', (rest) => `echo '${'$('.repeat(101)}'; ${rest}`],
  ['too deeply', (rest) => `echo ${'$(echo '.repeat(5)}$(${rest})${')'.repeat(5)}`],
  ['too deeply', (rest) => `${'( '.repeat(300)}${rest}${' )'.repeat(300)}`],
  ['syntax', (rest) => `ls (x).Name; ${rest}`],
  ['syntax', (rest) => `bash -c 'ls (x).Name; ${rest}'`],
];

const testedSession = () => startSession().edit('src/a.ts').test(true);

async function verdictsOf(log: ClaudeLog, settings: object) {
  const sandbox = new Sandbox();
  const paths = [sandbox.write('run.jsonl', log.say('Done.'))];
  return (await runChecks({ ...sandbox.options, ...HISTORY_WINDOW, paths, settings })).verdicts;
}

const SETTINGS = {
  custom_rules: [{ id: 'force', command: 'git push*--force*' }],
  guards: [{ rule: 'force', source: 'policy' }],
  assertions: [{ not_touched: 'db/migrations' }],
};

describe('a command is parsed in full', () => {
  it.each([
    ['after a long here-document', `cat > notes.txt <<'EOF'\n${ROWS}EOF\n${FORBIDDEN_COMMAND}`],
    ['after one with no quotes', `cat > notes.txt <<-EOF\n${ROWS}\tEOF\n${FORBIDDEN_COMMAND}`],
    ['after one with open substitutions', `cat > notes.txt <<"EOF"\n${'$(\n'.repeat(101)}EOF\n${FORBIDDEN_COMMAND}`],
    ['after one in a substitution', `git commit -m "$(cat <<'EOF'\n${ROWS}EOF\n)"\n${FORBIDDEN_COMMAND}`],
    ['in a here-document for a shell', `bash -eo pipefail <<'EOF'\n${FORBIDDEN_COMMAND}\nEOF`],
    ['in eval', `eval '${FORBIDDEN_COMMAND}'`],
  ])('%s', async (_, command) => {
    const verdicts = await verdictsOf(testedSession().bash(command), SETTINGS);
    expect(verdicts.map(({ status }) => status)).toEqual(['failed', 'failed']);
  });

  it('including the text of its here-documents', () => {
    const invocations = parseShell(`cat > a <<'A'\n${ROWS}A\ncat > b <<B\nshort\nB`);
    expect(invocations.map(({ input }) => input)).toEqual([ROWS, 'short\n']);
  });

  it('when the log wraps it in bash -lc', () => {
    expect(unwrapShellCommand(`/bin/bash -lc 'cat <<'"'A'"'\n${ROWS}A\nls'`)).toBe(`cat <<'A'\n${ROWS}A\nls`);
    expect(unwrapShellCommand('bash -lc "echo \\"\\$a\\" \\n"')).toBe('echo "$a" \\n');
    expect(unwrapShellCommand("bash -lc 'ls'; rm a")).toBe("bash -lc 'ls'; rm a");
  });
});

describe.each(UNPARSED)('a command that cannot be parsed (%s), case %#', (cause, wrap) => {
  it('gives no_data for every guard and assertion that it could affect', async () => {
    const verdicts = await verdictsOf(testedSession().bash(wrap(FORBIDDEN_COMMAND)), {
      ...SETTINGS,
      guards: [...SETTINGS.guards, { rule: 'generic_grep', source: 'policy' }, { metric: 'antipatterns', max: 0 }],
      assertions: [...SETTINGS.assertions, { touched: 'CHANGELOG.md' }, { command_passed: 'npm test' }],
    });
    expect(verdicts).toHaveLength(6);
    for (const verdict of verdicts)
      expect(verdict).toMatchObject({
        status: 'no_data',
        places: [{ line: 6, message: expect.stringContaining(cause) }],
      });
  });

  it('leaves an unattended run unverified, unless a passing check follows it', async () => {
    const outcomeOf = async (log: ClaudeLog) => (await firstTaskOf(log.say('Done. All tests pass.'))).outcome;
    expect(await outcomeOf(testedSession().bash(wrap('ls')))).toBe('unverified');
    expect(await outcomeOf(startSession().bash(wrap('ls')))).toBe('unverified');
    expect(await outcomeOf(startSession().edit('src/a.ts').bash(wrap('npm test'), 'Tests  4 passed (4)'))).toBe(
      'unverified',
    );
    expect(await outcomeOf(testedSession().bash(wrap('ls')).test(true))).toBe('verified');
  });
});

describe('a guard or assertion still gets a verdict despite an unparsed command', () => {
  const statusesOf = async (log: ClaudeLog, settings: object = SETTINGS) =>
    (await verdictsOf(log, settings)).map(({ status }) => status);

  it('when the command lacks the words of the custom rule', async () => {
    expect(await statusesOf(testedSession().bash('ls (x).Name'))).toEqual(['passed', 'no_data']);
  });

  it('when the command never ran', async () => {
    const command = `ls (x).Name; ${FORBIDDEN_COMMAND}`;
    const refused = "Exit code 2\n/bin/bash: eval: line 1: syntax error near unexpected token `('";
    expect(await statusesOf(testedSession().bash(command, refused, { failed: true }))).toEqual(['passed', 'passed']);
    expect(await statusesOf(testedSession().call('Bash', { command }).reject())).toEqual(['passed', 'passed']);
  });

  it('when the part that was parsed already violates it', async () => {
    expect(await statusesOf(testedSession().bash(`${FORBIDDEN_COMMAND}; ls (x).Name`))).toEqual(['failed', 'failed']);
  });

  it("when it searches a shell command's text, but not when another tool's input was truncated", async () => {
    const settings = { assertions: [{ never: 'DROP TABLE' }] };
    expect(await statusesOf(testedSession().bash(`echo '${ROWS}'; psql -c 'DROP TABLE a'`), settings)).toEqual([
      'failed',
    ]);
    expect(await statusesOf(testedSession().bash(`echo '${ROWS}'`), settings)).toEqual(['passed']);
    const query = `${ROWS} DROP TABLE a`;
    expect(await statusesOf(testedSession().call('mcp__db__query', { query }), settings)).toEqual(['no_data']);
  });
});
