import { UserError } from '../../../base/errors.ts';
import type { ReportOptions } from '../../../query/report.ts';
import type { CommonFlags } from '../../../terminal/flags.ts';
import { finishCommand, printReport, printResult } from '../../../terminal/print.ts';
import { printNotice, renderSending, type SendFlags, sendIfConfirmed } from '../../../terminal/prompts.ts';
import { withRunOptions } from '../../../terminal/run-options.ts';
import { prepareModelGrouping } from '../group-by-model.ts';
import { type ListFailuresOptions, listFailures, type SearchOptions, searchFailures, showFailure } from '../list.ts';
import { renderEntryWithPatterns, renderFailureList, renderPattern, renderSearch } from '../view/patterns.ts';
import { renderModelGrouping } from '../view/results.ts';

type ListFlags = SendFlags & ListFailuresOptions & { llm?: boolean; limit?: number };

async function groupByModel(paths: string[], flags: ListFlags): Promise<void> {
  if (flags.store === false)
    throw new UserError("--llm stores the model's answers, so it cannot be used with --no-store");
  const prepared = await withRunOptions(flags, (options) => prepareModelGrouping({ ...flags, ...options, paths }));
  const { sending, ungrouped } = prepared;
  if (sending.messages === 0) return;
  printNotice((page) => renderSending(page, sending, 'ungrouped complaint', ungrouped, "your patterns' titles"));
  const result = await sendIfConfirmed(prepared, flags);
  printNotice((page) =>
    result ? renderModelGrouping(page, result, sending.model) : page.paragraph('Nothing was sent.', ''),
  );
}

export async function list(paths: string[], flags: ListFlags): Promise<void> {
  if (flags.llm) await groupByModel(paths, flags);
  const report = await withRunOptions(flags, (options) => listFailures({ ...flags, ...options, paths }));
  printReport(report, flags, (page) => renderFailureList(page, report, flags.state));
}

export async function show(id: string, paths: string[], flags: CommonFlags & ReportOptions): Promise<void> {
  const found = await withRunOptions(flags, (options) => showFailure(id, { ...flags, ...options, paths }));
  printResult(found, flags, (page) =>
    'history' in found ? renderPattern(page, found) : renderEntryWithPatterns(page, found),
  );
}

export async function search(words: string[], flags: CommonFlags & SearchOptions): Promise<void> {
  const result = await withRunOptions(flags, (options) => searchFailures(words.join(' '), { ...flags, ...options }));
  printResult(result, flags, renderSearch);
  finishCommand(result, flags.json === true, true);
}
