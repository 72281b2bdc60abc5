import { type Folders, shortPath } from '../../../render/figures.ts';
import { escapeMarkdown, markdownTable } from '../../../render/markdown.ts';
import { scopeLabels } from '../../../render/scope.ts';
import type { CheckReport } from '../index.ts';
import { actualAndLimit, checkSummary, inputProblems, locationLines, statusLabel, verdictTitle } from './text.ts';

export function checkMarkdown(report: CheckReport, folders: Folders): string {
  const { verdicts, updated_baseline, notes } = report;
  const [headline, counts] = checkSummary(report);
  const list = (items: string[]): string => items.map((item) => `- ${escapeMarkdown(item)}`).join('\n');
  const table = markdownTable(
    ['Result', 'Rule', 'Actual', 'Limit', 'Source', 'Level', 'Evidence'].map((title) => ({ title })),
    verdicts.map((verdict) => [
      statusLabel(verdict),
      verdictTitle(verdict),
      ...actualAndLimit(verdict),
      verdict.source,
      verdict.level,
      verdict.evidence,
    ]),
  );
  const details = verdicts
    .filter(({ places }) => places.length > 0)
    .flatMap((verdict) => [`### ${escapeMarkdown(verdict.name)}`, list(locationLines(verdict, folders))]);
  const written = updated_baseline === null ? [] : [`Baseline written to ${shortPath(updated_baseline, folders)}.`];
  const remarks = [...inputProblems(report), ...written, ...notes];
  const blocks = [
    `## obs: ${headline}`,
    escapeMarkdown([counts, ...scopeLabels(report)].filter(Boolean).join(' · ')),
    ...(verdicts.length > 0 ? [table] : []),
    ...details,
    ...(remarks.length > 0 ? ['### Notes', list(remarks)] : []),
  ];
  return `${blocks.join('\n\n')}\n`;
}
