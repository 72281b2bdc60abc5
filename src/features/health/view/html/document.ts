import { hash } from 'node:crypto';
import { portableProjectFilter } from '../../../../analysis/window.ts';
import { plural } from '../../../../base/excerpt.ts';
import { captureAsBlocks } from '../../../../render/blocks.ts';
import { type CwdAndHome, formatDecimal } from '../../../../render/figures.ts';
import type { InitialData } from '../../../../render/page-data.ts';
import { renderWhyEmpty, scopeLabels } from '../../../../render/scope.ts';
import type { ProgressCallback } from '../../../../workspace/engine.ts';
import type { PageAssets } from '../../../../workspace/package-files.ts';
import type { FilterableHealthData } from '../../filtered-reports.ts';
import { buildPacks } from './packs.ts';
import { buildReportView } from './view.ts';

export interface DocumentOptions {
  assets: PageAssets;
  folders: CwdAndHome;
  hasText: boolean;
  /** A live page fetches its parts from the server. A saved file embeds them. */
  isLive: boolean;
  onProgress?: ProgressCallback;
}

/** Allows only this script and this style. A saved file may make no network requests. */
function contentSecurityPolicy(script: string, style: string, isLive: boolean): string {
  const source = (text: string): string => `'sha256-${hash('sha256', text, 'base64')}'`;
  const sources = `script-src ${source(script)}; style-src ${source(style)}; img-src data:`;
  return `default-src 'none'; ${sources}; base-uri 'none'; form-action 'none'${isLive ? "; connect-src 'self'" : ''}`;
}

/** The page's HTML, in pieces. Transcript text is only in escaped or compressed JSON, and is shown as text nodes. */
export async function buildHtmlChunks(views: FilterableHealthData, options: DocumentOptions): Promise<string[]> {
  const {
    assets: { script, style },
    folders,
    hasText,
    isLive,
    onProgress,
  } = options;
  const { report, commands } = views.unfiltered;
  const { window, filters, newest_task, total_sessions, total_tasks } = report;
  const packs = isLive ? [] : await buildPacks(views, folders, onProgress);
  // --project can be a folder path, which is private.
  const shownFilters = hasText
    ? filters
    : { ...filters, project: filters.project && portableProjectFilter(filters.project) };
  const initialData: InitialData = {
    facts: scopeLabels({ ...report, filters: shownFilters }),
    hasText,
    combinations: views.combinations,
    view: total_tasks > 0 ? buildReportView(views.unfiltered, folders) : null,
    whyEmpty:
      total_tasks > 0
        ? []
        : captureAsBlocks((writer) => renderWhyEmpty(writer, report, commands.rerun('health-report')), folders),
    packs: packs.map(({ names }) => names),
    live: isLive ? { days: window.days, newest_task } : null,
  };
  const head = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${contentSecurityPolicy(script, style, isLive)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Health report, ${window.from} to ${window.until} · obs</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
<noscript><p>Fitness ${formatDecimal(report.avg_fitness)} over ${plural(total_tasks, 'task')} in ${plural(total_sessions, 'session')}. The rest of this report needs JavaScript; the --markdown flag gives one that does not.</p></noscript>
<script type="application/json" id="opening">${JSON.stringify(initialData).replaceAll('<', '\\u003c')}</script>
<script>${script}</script>
`;
  // The packs come last, so that the page renders while they are still loading.
  const tail = packs.map(({ text }, at) => `<script type="application/gzip" id="pack-${at}">${text}</script>\n`);
  return [head, ...tail, '</body>\n</html>\n'];
}
