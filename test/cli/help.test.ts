import { describe, expect, it } from 'vitest';
import { buildProgram } from '../../src/cli/program.ts';
import { commandsUnder } from '../support/commands.ts';
import { Sandbox } from '../support/sandbox.ts';

const COMMANDS = commandsUnder(buildProgram());

function helpOf(name: string): string {
  const [, command] = commandsUnder(buildProgram()).find(([each]) => each === name);
  let text = '';
  command.configureOutput({ writeOut: (piece) => (text += piece), getOutHelpWidth: () => 80 }).outputHelp();
  return text;
}

/** The name of the command that would run. */
async function commandRunBy(line: string): Promise<string> {
  const program = buildProgram();
  const ran: string[] = [];
  for (const [name, command] of commandsUnder(program).slice(1))
    if (!name.endsWith('failures')) command.action(() => void ran.push(name));
  const words = /(?<![/\w])obs ((?:"[^"]*"|[^|<>)"])*)/.exec(line)[1].match(/"[^"]*"|\S+/g);
  await program.parseAsync(
    words.map((word) => word.replaceAll('"', '')),
    { from: 'user' },
  );
  return ran[0];
}

describe('the help', () => {
  it('starts with the three main uses, and lists every command', async () => {
    const help = helpOf('obs');
    const uses = help.split('Options:')[0].match(/(?<= {2})obs .*/g);
    expect(await Promise.all(uses.map(commandRunBy))).toEqual(['obs score', 'obs health-report', 'obs score']);
    const listed = [...help.matchAll(/^ {2}([a-z-]+) {2,}/gm)].map(([, name]) => name);
    expect(listed.toSorted()).toEqual([...buildProgram().commands.map((each) => each.name()), 'help'].sort());
  });

  it.each(COMMANDS.slice(1).map(([name]) => name))(
    'for %s has an example of that command, and all its examples parse',
    async (name) => {
      const lines = helpOf(name)
        .split('\nExamples:\n')[1]
        .split('\n')
        .filter((line) => /\bobs [a-z]/.test(line));
      const ran = await Promise.all(lines.map(commandRunBy));
      expect(ran.filter((each) => each.startsWith(name))).not.toEqual([]);
    },
  );

  it('describes every argument and flag, and shared flags have the same syntax everywhere', () => {
    const options = COMMANDS.flatMap(([, command]) => command.options);
    expect(
      [...options, ...COMMANDS.flatMap(([, command]) => command.registeredArguments)].filter(
        ({ description }) => !description,
      ),
    ).toEqual([]);
    for (const flag of [
      '--days',
      '--until',
      '--date',
      '--agent',
      '--model',
      '--json',
      '--yes',
      '--limit',
      '--session',
      '--dry-run',
    ])
      expect([...new Set(options.filter(({ long }) => long === flag).map(({ flags }) => flags))]).toHaveLength(1);
  });
});

describe('shell completion', () => {
  it.each(['bash', 'zsh', 'fish', 'powershell'])('prints a script for %s', async (shell) => {
    expect(await new Sandbox().obs(['completion', shell])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/obs.* complete /),
    });
  });

  it.each([
    [['co'], ['compare', 'completion', ':4']],
    [
      ['failures', 's'],
      ['show', 'search', 'split', 'skill', 'sync', ':4'],
    ],
    [
      ['health-report', '--ht'],
      ['--html', ':4'],
    ],
    [
      ['export', '--format', ''],
      ['csv', 'ndjson', 'otlp', ':4'],
    ],
    [['score', 'logs/'], [':0']],
  ])('for %j offers %j (:0 falls back to file names)', async (words, offers) => {
    const lines = (await new Sandbox().obs(['complete', '--', ...words])).stdout.trim().split('\n');
    expect(lines.map((line) => line.split('\t')[0])).toEqual(offers);
  });
});
