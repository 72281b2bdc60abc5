import { oneLine } from '../base/excerpt.ts';
import type { CheckReport } from '../pipeline/check.ts';
import { conclusionOf, figuresOf, markOf, obstaclesOf, placeLines, titleOf } from './check-text.ts';
import { type Folders, shortPath } from './figures.ts';
import { scopeFacts } from './scope.ts';

/** Markup, links, mentions and a table's bars all stay text. An underscore inside a word is no markup. */
function escaped(text: string): string {
  return oneLine(text).replace(/[\\`*[\]<>|&~#@!$]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\./gi, '\\$&');
}

export function checkMarkdown(report: CheckReport, folders: Folders): string {
  const { verdicts, updated_baseline, notes } = report;
  const [headline, counts] = conclusionOf(report);
  const row = (cells: string[]): string => `| ${cells.map(escaped).join(' | ')} |`;
  const list = (items: string[]): string => items.map((item) => `- ${escaped(item)}`).join('\n');
  const table = [
    row(['Result', 'Rule', 'Actual', 'Limit', 'Source', 'Level', 'Evidence']),
    row(Array(7).fill('---')),
    ...verdicts.map((verdict) =>
      row([markOf(verdict), titleOf(verdict), ...figuresOf(verdict), verdict.source, verdict.level, verdict.evidence]),
    ),
  ];
  const details = verdicts
    .filter(({ places }) => places.length > 0)
    .flatMap((verdict) => [`### ${escaped(verdict.name)}`, list(placeLines(verdict, folders))]);
  const written = updated_baseline === null ? [] : [`Baseline written to ${shortPath(updated_baseline, folders)}.`];
  const remarks = [...obstaclesOf(report), ...written, ...notes];
  const blocks = [
    `## obs: ${headline}`,
    escaped([counts, ...scopeFacts(report)].filter(Boolean).join(' · ')),
    ...(verdicts.length > 0 ? [table.join('\n')] : []),
    ...details,
    ...(remarks.length > 0 ? ['### Notes', list(remarks)] : []),
  ];
  return `${blocks.join('\n\n')}\n`;
}
