import { UserError } from '../../../base/errors.ts';
import type { ReportOptions } from '../../../query/report.ts';
import type { CommonFlags } from '../../../terminal/flags.ts';
import { finishCommand, printReport, printResult } from '../../../terminal/print.ts';
import { type LlmSendFlags, printNotice, renderSendSummary, sendIfConfirmed } from '../../../terminal/prompts.ts';
import { suggestedCommandsFor, withRunOptions } from '../../../terminal/run-options.ts';
import { prepareModelGrouping } from '../group-by-model.ts';
import { type ListFailuresOptions, listFailures, type SearchOptions, searchFailures, showFailure } from '../list.ts';
import {
  renderEntryWithPatterns,
  renderFailureList,
  renderPatternDetails,
  renderSearchResult,
} from '../view/patterns.ts';
import { renderModelGrouping } from '../view/results.ts';

type ListFlags = LlmSendFlags & ListFailuresOptions & { llm?: boolean };

async function runModelGrouping(paths: string[], flags: ListFlags): Promise<void> {
  if (flags.store === false)
    throw new UserError("--llm stores the model's answers, so it cannot be used with --no-store");
  const prepared = await withRunOptions(flags, (options) => prepareModelGrouping({ ...flags, ...options, paths }));
  const { sending, ungrouped } = prepared;
  if (sending.messages === 0) return;
  printNotice((page) => renderSendSummary(page, sending, 'ungrouped complaint', ungrouped, "your patterns' titles"));
  const result = await sendIfConfirmed(prepared, flags);
  printNotice((page) =>
    result ? renderModelGrouping(page, result, sending.model) : page.paragraph('Nothing was sent.', ''),
  );
}

export async function runList(paths: string[], flags: ListFlags): Promise<void> {
  if (flags.llm) await runModelGrouping(paths, flags);
  const limit = flags.llm ? undefined : flags.limit;
  // The page hides dismissed patterns and counts them, so it takes the whole list and applies the limit itself.
  const report = await withRunOptions(flags, (options) =>
    listFailures({ ...flags, ...options, paths, limit: flags.json ? limit : undefined }),
  );
  printReport(report, flags, (page) =>
    renderFailureList(page, report, { state: flags.state, limit }, suggestedCommandsFor(paths, flags)),
  );
}

export async function runShow(id: string, paths: string[], flags: CommonFlags & ReportOptions): Promise<void> {
  const found = await withRunOptions(flags, (options) => showFailure(id, { ...flags, ...options, paths }));
  printResult(found, flags, (page) =>
    'history' in found ? renderPatternDetails(page, found) : renderEntryWithPatterns(page, found),
  );
}

export async function runSearch(words: string[], flags: CommonFlags & SearchOptions): Promise<void> {
  const result = await withRunOptions(flags, (options) => searchFailures(words.join(' '), { ...flags, ...options }));
  printResult(result, flags, renderSearchResult);
  finishCommand(result, flags.json === true, true);
}
