import { createReadStream, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { errorMessageOf, UserError } from '../../../base/errors.ts';
import { plural } from '../../../base/excerpt.ts';
import type { ReportOptions } from '../../../query/report.ts';
import { checkSizeLimit, MAX_TEXT_BYTES, readTextStream } from '../../../sources/text-file.ts';
import type { CommonFlags } from '../../../terminal/flags.ts';
import { formatSafeJson } from '../../../terminal/messages.ts';
import { checkOutputFile, writeOutput } from '../../../terminal/output-file.ts';
import { finishCommand, printResult } from '../../../terminal/print.ts';
import { requirePipedStdin, withRunOptions } from '../../../terminal/run-options.ts';
import { readPackageFile } from '../../../workspace/package-files.ts';
import { assignFailures, listUngrouped, undoAssignments } from '../assignments.ts';
import { exportFailures, importFailures, syncFailures } from '../transfer.ts';
import { renderAssignResult, renderImportResult, renderSyncResult, renderUngrouped } from '../view/results.ts';

type Flags = CommonFlags & ReportOptions & { limit?: number; dryRun?: boolean; undo?: boolean };

async function withFileNameInErrors<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    throw new UserError(`${name}: ${error instanceof SyntaxError ? 'not valid JSON: ' : ''}${errorMessageOf(error)}`);
  }
}

function withJsonFile<Result>(file: string, use: (value: unknown) => Promise<Result>): Promise<Result> {
  const input = file === '-' ? requirePipedStdin() : null;
  return withFileNameInErrors(input ? 'stdin' : file, async () => {
    if (!input) checkSizeLimit(statSync(file).size, MAX_TEXT_BYTES);
    return use(JSON.parse(await readTextStream(input ?? createReadStream(file))));
  });
}

export async function runUngrouped(flags: Flags): Promise<void> {
  const result = await withRunOptions(flags, (options) => listUngrouped({ ...flags, ...options }));
  printResult(result, flags, renderUngrouped);
  finishCommand(result, flags.json === true, true);
}

export async function runAssign(file: string, flags: Flags): Promise<void> {
  if (flags.undo) {
    const result = await withRunOptions(flags, (options) => undoAssignments({ ...flags, ...options }));
    return printResult(result, flags, (page) =>
      page.paragraph(`Undid the grouping of ${plural(result.undone, 'entry')}.`, ''),
    );
  }
  const result = await withJsonFile(file, (value) =>
    withRunOptions(flags, (options) => assignFailures(value, { ...flags, ...options })),
  );
  printResult(result, flags, renderAssignResult);
}

export function printSkill(): void {
  process.stdout.write(readPackageFile('skills/obs-lessons/SKILL.md'));
}

export async function runExport(file: string, flags: Flags): Promise<void> {
  checkOutputFile(file, 'failures');
  if (flags.text === false)
    throw new UserError(
      'an export holds excerpts of your messages; in a repository or a CI job, add --text to write it',
    );
  const corpus = await withRunOptions(flags, (options) => exportFailures({ ...flags, ...options }));
  writeOutput(file, [formatSafeJson(corpus, 0)], true, 'failures');
  if (file === '-') return;
  const result = { file: resolve(file), entries: corpus.entries.length };
  printResult(result, flags, (page) =>
    page.paragraph(`Wrote ${plural(result.entries, 'entry')} to ${file}, with transcript text.`, ''),
  );
}

export async function runImport(file: string, flags: Flags): Promise<void> {
  printResult(
    await withJsonFile(file, (value) => withRunOptions(flags, (options) => importFailures(value, options))),
    flags,
    renderImportResult,
  );
}

export async function runSync(flags: Flags): Promise<void> {
  printResult(
    await withRunOptions(flags, (options) => syncFailures({ ...flags, ...options })),
    flags,
    renderSyncResult,
  );
}
