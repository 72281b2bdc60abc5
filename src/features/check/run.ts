import { appendFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { errorMessageOf, UserError } from '../../base/errors.ts';
import { realPathOf } from '../../config/repository.ts';
import type { CommonFlags } from '../../terminal/flags.ts';
import { EXIT_CODES, printError, printJson, printWarning } from '../../terminal/messages.ts';
import { checkOutputFile, writeOutput } from '../../terminal/output-file.ts';
import { cwdAndHome, printPage } from '../../terminal/print.ts';
import { suggestedCommandsFor, withRunOptions } from '../../terminal/run-options.ts';
import { type CheckOptions, type CheckReport, runChecks } from './index.ts';
import { formatCheckAnnotations } from './view/github.ts';
import { formatCheckAsJunit } from './view/junit.ts';
import { formatCheckAsMarkdown } from './view/markdown.ts';
import { renderCheckReport } from './view/table.ts';

interface CheckFlags extends CommonFlags, CheckOptions {
  format?: 'table' | 'json' | 'markdown' | 'junit';
  junit?: string;
}

function reportToGitHub(report: CheckReport, log: NodeJS.WriteStream): void {
  log.write(formatCheckAnnotations(report, cwdAndHome()));
  const summary = process.env.GITHUB_STEP_SUMMARY;
  try {
    if (summary) appendFileSync(summary, `\n${formatCheckAsMarkdown(report, cwdAndHome())}`);
  } catch (error) {
    printWarning(`cannot write the step summary ${summary}: ${errorMessageOf(error)}`);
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
  if (format === 'markdown') process.stdout.write(formatCheckAsMarkdown(report, cwdAndHome()));
  if (format === 'junit') process.stdout.write(formatCheckAsJunit(report, cwdAndHome()));
  // When stdout holds a document, explain a failure on stderr. CI logs show both streams.
  const log = format === 'table' ? process.stdout : process.stderr;
  const rerun = suggestedCommandsFor(paths, flags).rerun('check', {
    results,
    'all-projects': flags.allProjects,
    baseline: flags.baseline,
    'update-baseline': flags.updateBaseline,
  });
  if (format === 'table' || !report.passed) printPage((page) => renderCheckReport(page, report, rerun), log);
  for (const { path, message } of report.errors) printError(`${path}: ${message}`);
  if (process.env.GITHUB_ACTIONS === 'true') reportToGitHub(report, log);
  if (flags.junit) writeOutput(flags.junit, [formatCheckAsJunit(report, cwdAndHome())], false);
  process.exitCode = { passed: EXIT_CODES.ok, failed: EXIT_CODES.gateFailed, no_data: EXIT_CODES.error }[report.status];
}
