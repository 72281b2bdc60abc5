import { type Command, Option } from 'commander';
import { formatHelpExamples, nonEmptyText, withCommonFlags, withReportFlags } from '../../terminal/flags.ts';

export function addExportCommand(program: Command): void {
  const exportCommand = program
    .command('export')
    .description('write sessions or tasks as CSV, NDJSON or OpenTelemetry')
    .addOption(new Option('--format <name>', 'csv by default').choices(['csv', 'ndjson', 'otlp']))
    .option('--tasks', 'one row per task instead of per session')
    .option('--out <file>', 'write to this file instead of stdout', nonEmptyText)
    .option('--endpoint <url>', 'send new scores to this OTLP/HTTP collector', nonEmptyText)
    .option('--resend', 'also send scores that were already sent');
  withReportFlags(withCommonFlags(exportCommand), 'all history')
    .addHelpText(
      'after',
      formatHelpExamples(
        'obs export --out sessions.csv',
        'obs export --tasks --format ndjson --no-text > tasks.ndjson',
        'obs export --endpoint http://localhost:4318',
      ),
    )
    .action(async (paths, flags) => (await import('./run.ts')).run(paths, flags));
}
