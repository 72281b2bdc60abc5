import { type Row, sessionRowSchema, taskRowSchema } from '../../analysis/row-schema.ts';
import { UserError } from '../../base/errors.ts';
import { plural, withCommas } from '../../base/excerpt.ts';
import { withoutQuery } from '../../endpoint/url.ts';
import type { ReportOptions } from '../../query/report.ts';
import { explainEmpty } from '../../render/scope.ts';
import { footnotes } from '../../render/sections.ts';
import type { CommonFlags } from '../../terminal/flags.ts';
import { escapeCiCommands, jsonText, printJson } from '../../terminal/messages.ts';
import { checkOutputFile, STANDARD_OUTPUT, writeOutput } from '../../terminal/output-file.ts';
import { finishCommand, hadInput } from '../../terminal/print.ts';
import { printNotice } from '../../terminal/prompts.ts';
import { withRunOptions } from '../../terminal/run-options.ts';
import { packageVersion } from '../../workspace/package-files.ts';
import { listSessions, listTasks, type SessionList, type TaskList } from './index.ts';
import { openCollector, sendRows } from './send-events.ts';
import { csvLines } from './view/csv.ts';
import { logsRequest, logsRequestChunks } from './view/otlp.ts';

type Format = 'csv' | 'ndjson' | 'otlp';

interface ExportFlags extends CommonFlags, ReportOptions {
  format?: Format;
  tasks?: boolean;
  out?: string;
  endpoint?: string;
  resend?: boolean;
}

/** Without this, Excel reads the file in the system's legacy code page. */
const BYTE_ORDER_MARK = '\ufeff';

function formatOf({ format, endpoint, resend, json, out = STANDARD_OUTPUT }: ExportFlags): Format {
  if (endpoint && format && format !== 'otlp') throw new UserError(`--endpoint takes --format otlp, not ${format}`);
  if (resend && !endpoint) throw new UserError('--resend requires --endpoint');
  if (json && format && !endpoint && out === STANDARD_OUTPUT)
    throw new UserError('--json and --format both print; give one of them, or add --out');
  return format ?? (endpoint ? 'otlp' : /\.(?:ndjson|jsonl?)$/i.test(out) ? 'ndjson' : 'csv');
}

function exportChunks(
  format: Format,
  rows: Row[],
  target: number,
  { tasks, out = STANDARD_OUTPUT }: ExportFlags,
): Iterable<string> {
  if (format === 'otlp') return logsRequestChunks(rows, target, packageVersion(), (value) => jsonText(value, 0));
  if (format === 'ndjson') return rows.map((row) => jsonText(row, 0));
  const lines = csvLines(Object.keys((tasks ? taskRowSchema : sessionRowSchema).shape), rows);
  return out === STANDARD_OUTPUT ? [escapeCiCommands(lines)] : [BYTE_ORDER_MARK, lines];
}

export async function run(paths: string[], flags: ExportFlags): Promise<void> {
  const { endpoint, json = false, out = STANDARD_OUTPUT } = flags;
  const format = formatOf(flags);
  checkOutputFile(out);
  const collector = endpoint ? openCollector(endpoint, {}) : null;
  const list = await withRunOptions<SessionList | TaskList>(flags, (options) =>
    (flags.tasks ? listTasks : listSessions)({ ...flags, ...options, paths }),
  );
  const rows: Row[] = 'tasks' in list ? list.tasks : list.sessions;
  const noun = flags.tasks ? 'task' : 'session';
  if (json) printJson(list);
  // A mistyped path must not overwrite a good export with an empty one.
  if (!hadInput(list)) return finishCommand(list, json, false);

  const messages: string[] = [];
  if (out !== STANDARD_OUTPUT || !(json || collector))
    writeOutput(out, exportChunks(format, rows, list.target, flags), flags.text !== false && format !== 'otlp');
  if (out !== STANDARD_OUTPUT)
    messages.push(
      `Wrote ${plural(rows.length, noun)} to ${out}${flags.text === false ? ', without transcript text' : ''}.`,
    );
  if (collector) {
    const requestOf = (some: Row[], version: string): object => logsRequest(some, list.target, version);
    const sent = await withRunOptions(flags, (options) =>
      sendRows(rows, requestOf, collector, { ...options, resend: flags.resend }),
    );
    const alreadySent = sent < rows.length ? ` It has the other ${withCommas(rows.length - sent)} already.` : '';
    messages.push(`Sent the scores of ${plural(sent, noun)} to ${withoutQuery(collector.url)}.${alreadySent}`);
  }
  printNotice((page) => {
    for (const line of messages) page.paragraph(line, '');
    if (rows.length === 0) explainEmpty(page, list);
    footnotes(page, list.notes);
  });
  finishCommand(list, json, true);
}
