import { type CwdAndHome, shortPath } from '../../../render/figures.ts';
import { escapeMarkdown, markdownTable } from '../../../render/markdown.ts';
import { scopeLabels } from '../../../render/scope.ts';
import type { CheckReport } from '../index.ts';
import {
  actualAndLimitLabels,
  describeInputProblems,
  formatHeadlineAndCounts,
  formatLocationLines,
  statusLabel,
  verdictTitle,
} from './text.ts';

export function formatCheckAsMarkdown(report: CheckReport, folders: CwdAndHome): string {
  const { verdicts, updated_baseline, notes } = report;
  const [headline, counts] = formatHeadlineAndCounts(report);
  const list = (items: string[]): string => items.map((item) => `- ${escapeMarkdown(item)}`).join('\n');
  const table = markdownTable(
    ['Result', 'Rule', 'Actual', 'Limit', 'Source', 'Level', 'Evidence'].map((title) => ({ title })),
    verdicts.map((verdict) => [
      statusLabel(verdict),
      verdictTitle(verdict),
      ...actualAndLimitLabels(verdict),
      verdict.source,
      verdict.level,
      verdict.evidence,
    ]),
  );
  const details = verdicts
    .filter(({ places }) => places.length > 0)
    .flatMap((verdict) => [`### ${escapeMarkdown(verdict.name)}`, list(formatLocationLines(verdict, folders))]);
  const written = updated_baseline === null ? [] : [`Baseline written to ${shortPath(updated_baseline, folders)}.`];
  const remarks = [...describeInputProblems(report), ...written, ...notes];
  const blocks = [
    `## obs: ${headline}`,
    escapeMarkdown([counts, ...scopeLabels(report)].filter(Boolean).join(' · ')),
    ...(verdicts.length > 0 ? [table] : []),
    ...details,
    ...(remarks.length > 0 ? ['### Notes', list(remarks)] : []),
  ];
  return `${blocks.join('\n\n')}\n`;
}
