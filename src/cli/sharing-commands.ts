import { type Command, InvalidArgumentError, Option } from 'commander';
import { collectValues, examples, nonEmpty, withCommonFlags, withReportFlags } from './flags.ts';

const DEFAULT_PORT = 7420;

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Give a number from 0 to 65535.');
  return Number(text);
}

export function addSharingCommands(program: Command): void {
  const serve = program
    .command('serve')
    .description('serve the report page on live data, and a JSON API')
    .option('--port <n>', 'the port; 0 takes a free one', parsePort, DEFAULT_PORT)
    .option('--host <address>', 'the address; any but loopback needs --token', nonEmpty, '127.0.0.1')
    .addOption(
      new Option('--token <secret>', 'what every request must give (default: one kept in the data folder)').env(
        'OBS_SERVE_TOKEN',
      ),
    )
    .option('--allow-host <name>', 'another name that requests may use for it; can be repeated', collectValues);
  withReportFlags(withCommonFlags(serve), '30, or as each route says')
    .addHelpText(
      'after',
      examples('obs serve', 'OBS_SERVE_TOKEN=$(cat token.txt) obs serve team-metrics/ --host 0.0.0.0 --no-text'),
    )
    .action(async (paths, flags) => (await import('./commands/serve.ts')).run(paths, flags));

  const exportCommand = program
    .command('export')
    .description('write sessions or tasks as CSV, NDJSON or OpenTelemetry')
    .addOption(new Option('--format <name>', 'csv by default').choices(['csv', 'ndjson', 'otlp']))
    .option('--tasks', 'a row for each task, and not for each session')
    .option('--out <file>', 'write here, and not to stdout', nonEmpty)
    .option('--endpoint <url>', 'send the scores that it lacks to this OTLP/HTTP collector', nonEmpty)
    .option('--resend', 'also send those that it was sent before');
  withReportFlags(withCommonFlags(exportCommand), 'all history')
    .addHelpText(
      'after',
      examples(
        'obs export --out sessions.csv',
        'obs export --tasks --format ndjson --no-text > tasks.ndjson',
        'obs export --endpoint http://localhost:4318',
      ),
    )
    .action(async (paths, flags) => (await import('./commands/export.ts')).run(paths, flags));
}
