import { hash } from 'node:crypto';
import { plural } from '../../../../base/excerpt.ts';
import { type CwdAndHome, formatDecimal } from '../../../../render/figures.ts';
import type { InitialData } from '../../../../render/page-data.ts';
import type { PageAssets } from '../../../../workspace/package-files.ts';
import type { FilterableHealthData } from '../../filtered-reports.ts';
import { type CompressedPack, packViews } from './packs.ts';
import { createReportPartBuilder } from './view.ts';

const END_OF_PAGE = '</body>\n</html>\n';

/** Allows only this script and this style. A saved file may make no network requests. */
function contentSecurityPolicy(script: string, style: string, isServed: boolean): string {
  const source = (text: string): string => `'sha256-${hash('sha256', text, 'base64')}'`;
  const sources = `script-src ${source(script)}; style-src ${source(style)}; img-src data:`;
  return `default-src 'none'; ${sources}; base-uri 'none'; form-action 'none'${isServed ? "; connect-src 'self'" : ''}`;
}

/** Transcript text is only in escaped or compressed JSON, and is shown as text nodes. */
function buildHead({ script, style }: PageAssets, initialData: InitialData, title: string, noScript: string): string {
  const isServed = initialData.saved === null;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${contentSecurityPolicy(script, style, isServed)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>${title} · obs</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
<noscript><p>${noScript}</p></noscript>
<script type="application/json" id="opening">${JSON.stringify(initialData).replaceAll('<', '\\u003c')}</script>
<script>${script}</script>
`;
}

/** A served page holds no data. It fetches each part when it is shown. */
export function buildServedPage(
  assets: PageAssets,
  { hasText, canLabel }: Pick<InitialData, 'hasText' | 'canLabel'>,
): string {
  const noScript = 'This page needs JavaScript. The same figures are under /api/.';
  return buildHead(assets, { hasText, canLabel, saved: null }, 'Health report', noScript) + END_OF_PAGE;
}

/** The one-file page, in pieces. */
export async function buildSavedPage(
  views: FilterableHealthData,
  assets: PageAssets,
  folders: CwdAndHome,
  sessionPacks: Promise<CompressedPack[]>,
): Promise<string[]> {
  const { hasText, combinations } = views;
  const reportFor = createReportPartBuilder(views, folders);
  const [{ packs: viewPacks, sameViews }, otherPacks] = await Promise.all([packViews(views, reportFor), sessionPacks]);
  const packs = [...viewPacks, ...otherPacks];
  const { report, commands } = views.filteredBy({});
  const { window, total_sessions, total_tasks } = report;
  const canLabel = hasText && report.scorer.profile === 'calibrated';
  const saved = {
    report: { ...reportFor({}), combinations },
    packs: packs.map(({ names }) => names),
    sameViews,
    labelCommand: canLabel ? commands.label('ID', 'LABEL') : null,
  };
  const noScript = `Fitness ${formatDecimal(report.avg_fitness)} over ${plural(total_tasks, 'task')} in ${plural(total_sessions, 'session')}. The rest of this report needs JavaScript; the --markdown flag gives one that does not.`;
  const head = buildHead(
    assets,
    { hasText, canLabel, saved },
    `Health report, ${window.from} to ${window.until}`,
    noScript,
  );
  // The packs come last, so that the page renders while they are still loading.
  const tail = packs.map(({ text }, at) => `<script type="application/gzip" id="pack-${at}">${text}</script>\n`);
  return [head, ...tail, END_OF_PAGE];
}
