import { createReadStream, statSync } from 'node:fs';
import { resolve } from 'node:path';

import { causeOf, UserError } from '../../base/errors.ts';
import { plural } from '../../base/excerpt.ts';
import { assignFailures, listUngrouped, undoAssignments } from '../../pipeline/failure-assignments.ts';
import { exportFailures, importFailures, syncFailures } from '../../pipeline/failure-transfer.ts';
import { shippedText } from '../../pipeline/package-files.ts';
import type { ReportOptions } from '../../pipeline/report.ts';
import { renderAssigned, renderImported, renderSynced, renderUngrouped } from '../../render/failure-upkeep.ts';
import { checkSize, LARGEST_TEXT, readTextStream } from '../../sources/text-file.ts';
import type { CommonFlags } from '../flags.ts';
import { jsonText } from '../messages.ts';
import { checkOutputFile, writeOutput } from '../output-file.ts';
import { stdin, withRunOptions } from '../run-options.ts';
import { conclude, printResult } from '../terminal.ts';

type Flags = CommonFlags & ReportOptions & { limit?: number; dryRun?: boolean; undo?: boolean };

/** Any error names the file. */
async function withFile<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    throw new UserError(`${name}: ${error instanceof SyntaxError ? 'not valid JSON: ' : ''}${causeOf(error)}`);
  }
}

function withJsonOf<Result>(file: string, use: (value: unknown) => Promise<Result>): Promise<Result> {
  const input = file === '-' ? stdin() : null;
  return withFile(input ? 'stdin' : file, async () => {
    if (!input) checkSize(statSync(file).size, LARGEST_TEXT);
    return use(JSON.parse(await readTextStream(input ?? createReadStream(file))));
  });
}

export async function ungrouped(flags: Flags): Promise<void> {
  const result = await withRunOptions(flags, (options) => listUngrouped({ ...flags, ...options }));
  printResult(result, flags, renderUngrouped);
  conclude(result, flags.json === true, true);
}

export async function assign(file: string, flags: Flags): Promise<void> {
  if (flags.undo) {
    const result = await withRunOptions(flags, (options) => undoAssignments({ ...flags, ...options }));
    return printResult(result, flags, (page) =>
      page.paragraph(`Took back the grouping of ${plural(result.undone, 'entry')}.`, ''),
    );
  }
  const result = await withJsonOf(file, (value) =>
    withRunOptions(flags, (options) => assignFailures(value, { ...flags, ...options })),
  );
  printResult(result, flags, renderAssigned);
}

export function skill(): void {
  process.stdout.write(shippedText('skills/obs-lessons/SKILL.md'));
}

export async function exportTo(file: string, flags: Flags): Promise<void> {
  checkOutputFile(file, 'failures');
  if (flags.text === false)
    throw new UserError(
      'an export holds excerpts of your messages; in a repository or a CI job, add --text to write it',
    );
  const corpus = await withRunOptions(flags, (options) => exportFailures({ ...flags, ...options }));
  writeOutput(file, [jsonText(corpus, 0)], true, 'failures');
  if (file === '-') return;
  const result = { file: resolve(file), entries: corpus.entries.length };
  printResult(result, flags, (page) =>
    page.paragraph(`Wrote ${plural(result.entries, 'entry')} to ${file}, with transcript text.`, ''),
  );
}

export async function importFrom(file: string, flags: Flags): Promise<void> {
  printResult(
    await withJsonOf(file, (value) => withRunOptions(flags, (options) => importFailures(value, options))),
    flags,
    renderImported,
  );
}

export async function sync(flags: Flags): Promise<void> {
  printResult(await withRunOptions(flags, (options) => syncFailures({ ...flags, ...options })), flags, renderSynced);
}
