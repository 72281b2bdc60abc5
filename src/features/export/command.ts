import { type Command, Option } from 'commander';
import { examples, nonEmpty, withCommonFlags, withReportFlags } from '../../terminal/flags.ts';

export function addExportCommand(program: Command): void {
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
    .action(async (paths, flags) => (await import('./run.ts')).run(paths, flags));
}
