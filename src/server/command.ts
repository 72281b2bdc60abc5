import { type Command, InvalidArgumentError, Option } from 'commander';
import {
  collectRepeatedFlag,
  formatHelpExamples,
  nonEmptyText,
  REPO_FLAG,
  withCommonFlags,
  withReportFlags,
} from '../terminal/flags.ts';

const DEFAULT_PORT = 7420;

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Give a number from 0 to 65535.');
  return Number(text);
}

export function addServeCommand(program: Command): void {
  const serve = program
    .command('serve')
    .description('serve the report page on live data, and a JSON API')
    .option('--port <n>', 'the port; 0 picks a free one', parsePort, DEFAULT_PORT)
    .option('--host <address>', 'the address; any but loopback needs --token', nonEmptyText, '127.0.0.1')
    .addOption(
      new Option('--token <secret>', 'the token that requests must send (default: one stored in the data folder)').env(
        'OBS_SERVE_TOKEN',
      ),
    )
    .option(...REPO_FLAG)
    .option('--allow-host <name>', 'another host name to accept in requests; can be repeated', collectRepeatedFlag);
  withReportFlags(withCommonFlags(serve), "30, or the route's own default")
    .addHelpText(
      'after',
      formatHelpExamples(
        'obs serve',
        'OBS_SERVE_TOKEN=$(cat token.txt) obs serve team-metrics/ --host 0.0.0.0 --no-text',
      ),
    )
    .action(async (paths, flags) => (await import('./run.ts')).run(paths, flags));
}
