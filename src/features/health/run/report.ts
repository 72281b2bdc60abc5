import { UserError } from '../../../base/errors.ts';
import type { CommonFlags } from '../../../terminal/flags.ts';
import { escapeCiCommands } from '../../../terminal/messages.ts';
import { cwdAndHome, finishCommand, hasReportToPrint, printReport } from '../../../terminal/print.ts';
import { printNotice } from '../../../terminal/prompts.ts';
import { suggestedCommandsFor, withRunOptions } from '../../../terminal/run-options.ts';
import { readPageAssets } from '../../../workspace/package-files.ts';
import { type HealthReport, type HealthReportOptions, healthReport } from '../report.ts';
import { healthMarkdown } from '../view/markdown.ts';
import { renderHealth } from '../view/text.ts';

interface HealthFlags extends CommonFlags, HealthReportOptions {
  html?: string;
  markdown?: boolean;
  verbose?: boolean;
}

async function writeHtmlReport(file: string, paths: string[], flags: HealthFlags): Promise<HealthReport> {
  const { checkOutputFile, writeOutput } = await import('../../../terminal/output-file.ts');
  const { withFilterableHealthData } = await import('../filtered-reports.ts');
  const { buildSavedPage } = await import('../view/html/document.ts');
  const { buildSessionPacks } = await import('./session-packs.ts');
  checkOutputFile(file);
  const { report, chunks } = await withRunOptions(flags, (options) =>
    withFilterableHealthData({ ...flags, ...options, paths }, async (views) => {
      const [assets, folders] = [readPageAssets(), cwdAndHome()];
      const chunks = await buildSavedPage(
        views,
        assets,
        folders,
        buildSessionPacks(views, folders, options.onProgress),
      );
      return { report: views.filteredBy({}).report, chunks };
    }),
  );
  // A mistyped path must not overwrite a good report with an empty one.
  if (hasReportToPrint(report)) writeOutput(file, chunks, flags.text !== false);
  return report;
}

export async function run(paths: string[], given: HealthFlags): Promise<void> {
  // Markdown gets posted where the repository's users can read it, so leave out other projects.
  const flags: HealthFlags = { ...given, onlyHere: given.markdown };
  const { html, markdown, json, text } = flags;
  if (html === '-' && (markdown || json))
    throw new UserError('--html - prints the page, so nothing else can be printed');
  const report = html
    ? await writeHtmlReport(html, paths, flags)
    : await withRunOptions(flags, (options) => healthReport({ ...flags, ...options, paths }));
  if (html === '-') return finishCommand(report, true, hasReportToPrint(report));
  const view = { commands: suggestedCommandsFor(paths, flags, report.repository), verbose: flags.verbose };
  if (markdown) {
    if (hasReportToPrint(report)) process.stdout.write(escapeCiCommands(healthMarkdown(report, cwdAndHome(), view)));
    finishCommand(report, true, hasReportToPrint(report));
  } else printReport(report, flags, (page) => renderHealth(page, report, view));
  if (html && hasReportToPrint(report))
    printNotice((page) => page.paragraph(`Wrote ${html}, ${text === false ? 'without' : 'with'} transcript text.`, ''));
}
