import { type Row, sessionRowSchema, taskRowSchema } from '../../analysis/row-schema.ts';
import { UserError } from '../../base/errors.ts';
import { plural, withCommas } from '../../base/excerpt.ts';
import { withoutQuery } from '../../endpoint/url.ts';
import type { ReportOptions } from '../../query/report.ts';
import { renderWhyEmpty } from '../../render/scope.ts';
import { renderFootnotes } from '../../render/sections.ts';
import type { CommonFlags } from '../../terminal/flags.ts';
import { escapeCiCommands, formatSafeJson, printJson } from '../../terminal/messages.ts';
import { checkOutputFile, STDOUT_PATH, writeOutput } from '../../terminal/output-file.ts';
import { finishCommand, hasReportToPrint } from '../../terminal/print.ts';
import { printNotice } from '../../terminal/prompts.ts';
import { suggestedCommandsFor, withRunOptions } from '../../terminal/run-options.ts';
import { packageVersion } from '../../workspace/package-files.ts';
import { listSessions, listTasks, type SessionList, type TaskList } from './index.ts';
import { openCollector, sendRows } from './send-events.ts';
import { formatCsv } from './view/csv.ts';
import { buildLogsRequest, logsRequestJsonChunks } from './view/otlp.ts';

type ExportFormat = 'csv' | 'ndjson' | 'otlp';

interface ExportFlags extends CommonFlags, ReportOptions {
  format?: ExportFormat;
  tasks?: boolean;
  out?: string;
  endpoint?: string;
  resend?: boolean;
}

/** Without this, Excel reads the file in the system's legacy code page. */
const BYTE_ORDER_MARK = '\ufeff';

function chooseExportFormat({ format, endpoint, resend, json, out = STDOUT_PATH }: ExportFlags): ExportFormat {
  if (endpoint && format && format !== 'otlp') throw new UserError(`--endpoint takes --format otlp, not ${format}`);
  if (resend && !endpoint) throw new UserError('--resend requires --endpoint');
  if (json && format && !endpoint && out === STDOUT_PATH)
    throw new UserError('--json and --format both print; give one of them, or add --out');
  return format ?? (endpoint ? 'otlp' : /\.(?:ndjson|jsonl?)$/i.test(out) ? 'ndjson' : 'csv');
}

function serialiseRowsInChunks(
  format: ExportFormat,
  rows: Row[],
  target: number,
  { tasks, out = STDOUT_PATH }: ExportFlags,
): Iterable<string> {
  if (format === 'otlp')
    return logsRequestJsonChunks(rows, target, packageVersion(), (value) => formatSafeJson(value, 0));
  if (format === 'ndjson') return rows.map((row) => formatSafeJson(row, 0));
  const lines = formatCsv(Object.keys((tasks ? taskRowSchema : sessionRowSchema).shape), rows);
  return out === STDOUT_PATH ? [escapeCiCommands(lines)] : [BYTE_ORDER_MARK, lines];
}

export async function run(paths: string[], flags: ExportFlags): Promise<void> {
  const { endpoint, json = false, out = STDOUT_PATH } = flags;
  const format = chooseExportFormat(flags);
  checkOutputFile(out);
  const collector = endpoint ? openCollector(endpoint, {}) : null;
  const list = await withRunOptions<SessionList | TaskList>(flags, (options) =>
    (flags.tasks ? listTasks : listSessions)({ ...flags, ...options, paths }),
  );
  const rows: Row[] = 'tasks' in list ? list.tasks : list.sessions;
  const noun = flags.tasks ? 'task' : 'session';
  if (json) printJson(list);
  // A mistyped path must not overwrite a good export with an empty one.
  if (!hasReportToPrint(list)) return finishCommand(list, json, false);

  const messages: string[] = [];
  if (out !== STDOUT_PATH || !(json || collector))
    writeOutput(
      out,
      serialiseRowsInChunks(format, rows, list.target, flags),
      flags.text !== false && format !== 'otlp',
    );
  if (out !== STDOUT_PATH)
    messages.push(
      `Wrote ${plural(rows.length, noun)} to ${out}${flags.text === false ? ', without transcript text' : ''}.`,
    );
  if (collector) {
    const requestOf = (some: Row[], version: string): object => buildLogsRequest(some, list.target, version);
    const sent = await withRunOptions(flags, (options) =>
      sendRows(rows, requestOf, collector, { ...options, resend: flags.resend }),
    );
    const alreadySent = sent < rows.length ? ` It has the other ${withCommas(rows.length - sent)} already.` : '';
    messages.push(`Sent the scores of ${plural(sent, noun)} to ${withoutQuery(collector.url)}.${alreadySent}`);
  }
  // An endpoint's address can hold a secret, so a command with one is not printed.
  const own = { tasks: flags.tasks, format: flags.format, out: flags.out, json, 'no-text': flags.text === false };
  const rerun = endpoint ? (): null => null : suggestedCommandsFor(paths, flags).rerun('export', own);
  printNotice((page) => {
    for (const line of messages) page.paragraph(line, '');
    if (rows.length === 0) renderWhyEmpty(page, list, rerun);
    renderFootnotes(page, list.notes);
  });
  finishCommand(list, json, true);
}
