import { type Command, Option } from 'commander';
import { examples, nonEmpty, withCommonFlags, withReportFlags } from './flags.ts';

export function addSharingCommands(program: Command): void {
  const exporting = program
    .command('export')
    .description('write sessions or tasks as CSV, NDJSON or OpenTelemetry events')
    .addOption(new Option('--format <name>', 'csv by default').choices(['csv', 'ndjson', 'otlp']))
    .option('--tasks', 'a row for each task, and not for each session')
    .option('--out <file>', 'write here, and not to stdout', nonEmpty)
    .option('--endpoint <url>', 'send the scores to this OTLP/HTTP collector', nonEmpty);
  withReportFlags(withCommonFlags(exporting), 'all history')
    .addHelpText(
      'after',
      examples(
        'obs export --out sessions.csv',
        'obs export --tasks --format ndjson --no-text > tasks.ndjson',
        'obs export --format otlp --days 1 --endpoint http://localhost:4318',
      ),
    )
    .action(async (paths, flags) => (await import('./commands/export.ts')).run(paths, flags));
}
