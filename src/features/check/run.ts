import { appendFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { causeOf, UserError } from '../../base/errors.ts';
import { realPathOf } from '../../config/repository.ts';
import type { CommonFlags } from '../../terminal/flags.ts';
import { EXIT, printError, printJson, printWarning } from '../../terminal/messages.ts';
import { checkOutputFile, writeOutput } from '../../terminal/output-file.ts';
import { folders, printPage } from '../../terminal/print.ts';
import { withRunOptions } from '../../terminal/run-options.ts';
import { type CheckOptions, type CheckReport, runChecks } from './index.ts';
import { checkAnnotations } from './view/github.ts';
import { checkJunit } from './view/junit.ts';
import { checkMarkdown } from './view/markdown.ts';
import { renderCheck } from './view/table.ts';

interface CheckFlags extends CommonFlags, CheckOptions {
  format?: 'table' | 'json' | 'markdown' | 'junit';
  junit?: string;
}

function reportToGitHub(report: CheckReport, log: NodeJS.WriteStream): void {
  log.write(checkAnnotations(report, folders()));
  const summary = process.env.GITHUB_STEP_SUMMARY;
  try {
    if (summary) appendFileSync(summary, `\n${checkMarkdown(report, folders())}`);
  } catch (error) {
    printWarning(`cannot write the step summary ${summary}: ${causeOf(error)}`);
  }
}

export async function run(paths: string[], flags: CheckFlags): Promise<void> {
  const { junit, results = [] } = flags;
  if (junit) checkOutputFile(junit);
  if (junit && results.some((path) => realPathOf(resolve(path)) === realPathOf(resolve(junit))))
    throw new UserError(`--junit would write over ${junit}, which --results reads; give it another name`);
  const report = await withRunOptions(flags, (options) => runChecks({ ...flags, ...options, paths }));
  const format = flags.json ? 'json' : (flags.format ?? 'table');
  if (format === 'json') printJson(report);
  if (format === 'markdown') process.stdout.write(checkMarkdown(report, folders()));
  if (format === 'junit') process.stdout.write(checkJunit(report, folders()));
  // When stdout holds a document, explain a failure on stderr. CI logs show both streams.
  const log = format === 'table' ? process.stdout : process.stderr;
  if (format === 'table' || !report.passed) printPage((page) => renderCheck(page, report), log);
  for (const { path, message } of report.errors) printError(`${path}: ${message}`);
  if (process.env.GITHUB_ACTIONS === 'true') reportToGitHub(report, log);
  if (flags.junit) writeOutput(flags.junit, [checkJunit(report, folders())], false);
  process.exitCode = { passed: EXIT.ok, failed: EXIT.gateFailed, no_data: EXIT.error }[report.status];
}
