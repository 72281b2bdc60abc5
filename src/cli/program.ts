import { fileURLToPath } from 'node:url';
import { Argument, Command, Option } from 'commander';
import { packageFileUrl, packageVersion } from '../pipeline/package-files.ts';
import { addAgentCommands } from './agent-commands.ts';
import { addFailureCommands } from './failure-commands.ts';
import {
  ALL_PROJECTS_FLAG,
  examples,
  fraction,
  nonEmpty,
  positiveInteger,
  RESULTS_FLAG,
  withCommonFlags,
  withReportFlags,
  withTextFlags,
} from './flags.ts';
import { HELP_CONFIG, PROGRAM_DESCRIPTION } from './help.ts';
import { addLiveCommands } from './live-commands.ts';
import { addReportCommands } from './report-commands.ts';
import { addSharingCommands } from './sharing-commands.ts';
import { addSignalCommands } from './signal-commands.ts';

/** Declares every command. Each one's code is loaded only when it runs. */
export function buildProgram(): Command {
  const program = new Command('obs')
    .description(PROGRAM_DESCRIPTION)
    .configureHelp(HELP_CONFIG)
    .version(packageVersion())
    .configureOutput({ outputError: (message, write) => write(message.replace(/^error:/, 'obs:')) })
    .exitOverride()
    .addHelpText(
      'after',
      `\nEach command has its flags and an example in its own help: obs score --help\nThe manual is in ${fileURLToPath(packageFileUrl('docs'))}`,
    );

  withTextFlags(withCommonFlags(program.command('score')), 'put transcript text in --out files, copies and a CI log')
    .description('score sessions and store their metrics')
    .argument('[paths...]', "transcripts, folders, or - for stdin (default: your agents' log folders)")
    .option('--last', "only this project's newest session")
    .addOption(
      new Option('--project <name>', 'only this project, by name or folder').argParser(nonEmpty).conflicts('last'),
    )
    .option('--fail-under <fitness>', 'exit 1 if any session scores below this', fraction)
    .option(...RESULTS_FLAG)
    .option('--out <dir>', 'also write the metrics files here', nonEmpty)
    .addOption(new Option(...ALL_PROJECTS_FLAG).conflicts(['last', 'project']))
    .option('--no-store', 'leave the stored history alone')
    .addHelpText(
      'after',
      examples(
        'obs score --last',
        'obs score run.jsonl --fail-under 0.7 --results junit.xml',
        'obs score run.jsonl --fail-under 0.7 --no-store --out metrics',
      ),
    )
    .action(async (paths, flags) => (await import('./commands/score.ts')).run(paths, flags));

  withReportFlags(
    withCommonFlags(program.command('health-report')),
    '30',
    'show transcript text in Markdown and in a CI job too',
  )
    .description('report fitness, trends and what to change')
    .option('--html <file>', 'also write the report as one web page, with charts and receipts', nonEmpty)
    .addOption(new Option('--markdown', 'print Markdown').conflicts('json'))
    .addOption(new Option(...ALL_PROJECTS_FLAG).conflicts('project'))
    .option('--fail-under <fitness>', "exit 1 if the window's mean is below this", fraction)
    .addHelpText(
      'after',
      examples(
        'obs health-report --days 7 --project shop',
        'obs health-report --html report.html --no-text',
        'obs health-report metrics/ --fail-under 0.7',
      ),
    )
    .action(async (paths, flags) => (await import('./commands/health-report.ts')).run(paths, flags));

  addLiveCommands(program);
  addReportCommands(program);

  withTextFlags(withCommonFlags(program.command('receipt')))
    .description('show a session step by step, and how its score adds up')
    .argument('<session>', "a session's id, the start of one, or a path")
    .option('--task <n>', 'only this task, counting from 1', positiveInteger)

    .addHelpText('after', examples('obs receipt 3f2a9c1e --task 2'))
    .action(async (session, flags) => (await import('./commands/receipt.ts')).run(session, flags));

  addFailureCommands(program);
  addAgentCommands(program);
  addSignalCommands(program);
  addSharingCommands(program);

  withReportFlags(withCommonFlags(program.command('calibrate')), 'all history')
    .description('fit the baselines to your work, and suggest a CI threshold')
    .option('--prefer <sentence>', 'what matters to you: thorough, fast or cheap work', nonEmpty)
    .option('--keep-baselines', 'leave the baselines as they are')
    .addOption(new Option('--save', 'save the result in your own settings').conflicts('saveProject'))
    .option('--save-project', "save it in the project's obs.config.json")
    .addHelpText(
      'after',
      examples('obs calibrate', `obs calibrate --prefer "I don't mind slower if it's thorough" --save`),
    )
    .action(async (paths, flags) => (await import('./commands/calibrate.ts')).run(paths, flags));

  program
    .command('forget')
    .description('remove a session or a failure entry, and keep it out')
    .argument('<session>', "a session's or an entry's id, the start of one, or a path")
    .option('--undo', 'let it be stored again')
    .option('--json', 'print JSON')
    .addHelpText('after', examples('obs forget 3f2a9c1e'))
    .action(async (session, flags) => (await import('./commands/forget.ts')).run(session, flags));

  withCommonFlags(program.command('doctor'))
    .description('show the agents and settings found, and check the store')
    .argument('[paths...]', "transcripts or folders to look at (default: your agents' log folders)")
    .addHelpText('after', examples('obs doctor', 'obs doctor run.jsonl'))
    .action(async (paths, flags) => (await import('./commands/doctor.ts')).run(paths, flags));

  program
    .command('completion')
    .description('print the script by which a shell completes with Tab')
    .addArgument(new Argument('<shell>', 'the shell').choices(['bash', 'zsh', 'fish', 'powershell']))
    .addHelpText(
      'after',
      examples('source <(obs completion zsh)', 'obs completion fish > ~/.config/fish/completions/obs.fish'),
    )
    .action(async (shell) => (await import('./commands/completion.ts')).printScript(shell));

  return program;
}
