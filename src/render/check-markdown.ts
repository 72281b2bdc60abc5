import type { CheckReport } from '../pipeline/check.ts';
import { conclusionOf, figuresOf, markOf, obstaclesOf, placeLines, titleOf } from './check-text.ts';
import { type Folders, shortPath } from './figures.ts';
import { escaped, markdownTable } from './markdown.ts';
import { scopeFacts } from './scope.ts';

export function checkMarkdown(report: CheckReport, folders: Folders): string {
  const { verdicts, updated_baseline, notes } = report;
  const [headline, counts] = conclusionOf(report);
  const list = (items: string[]): string => items.map((item) => `- ${escaped(item)}`).join('\n');
  const table = markdownTable(
    ['Result', 'Rule', 'Actual', 'Limit', 'Source', 'Level', 'Evidence'].map((title) => ({ title })),
    verdicts.map((verdict) => [
      markOf(verdict),
      titleOf(verdict),
      ...figuresOf(verdict),
      verdict.source,
      verdict.level,
      verdict.evidence,
    ]),
  );
  const details = verdicts
    .filter(({ places }) => places.length > 0)
    .flatMap((verdict) => [`### ${escaped(verdict.name)}`, list(placeLines(verdict, folders))]);
  const written = updated_baseline === null ? [] : [`Baseline written to ${shortPath(updated_baseline, folders)}.`];
  const remarks = [...obstaclesOf(report), ...written, ...notes];
  const blocks = [
    `## obs: ${headline}`,
    escaped([counts, ...scopeFacts(report)].filter(Boolean).join(' · ')),
    ...(verdicts.length > 0 ? [table] : []),
    ...details,
    ...(remarks.length > 0 ? ['### Notes', list(remarks)] : []),
  ];
  return `${blocks.join('\n\n')}\n`;
}
