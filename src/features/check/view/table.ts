import type { RerunCommand } from '../../../analysis/suggested-commands.ts';
import { plural } from '../../../base/excerpt.ts';
import { groupBy } from '../../../base/group.ts';
import { clippedFileAndLine, shortPath } from '../../../render/figures.ts';
import { type StyledText, type TerminalPage, type Tone, withTone } from '../../../render/page.ts';
import { renderReportHeader } from '../../../render/scope.ts';
import { renderFootnotes } from '../../../render/sections.ts';
import type { Verdict } from '../compute/verdict.ts';
import type { CheckReport } from '../index.ts';
import {
  actualAndLimitLabels,
  formatHeadlineAndCounts,
  pickLocationsToShow,
  statusLabel,
  verdictTitle,
} from './text.ts';

const STATUS_TONES: Record<ReturnType<typeof statusLabel>, Tone> = {
  PASS: 'good',
  FAIL: 'bad',
  WARN: 'fair',
  'NO DATA': 'fair',
};
const STATUS_COLUMN_WIDTH = 11;

function locationCells(verdict: Verdict, { terminal }: TerminalPage): StyledText[] {
  const { shown, more } = pickLocationsToShow(verdict);
  const cells = [...groupBy(shown, ({ message }) => message)].flatMap(([message, places]) => [
    message.endsWith('.') ? message : `${message}:`,
    ...places.map(({ source, line }) =>
      withTone('faint', clippedFileAndLine(source, line, terminal, STATUS_COLUMN_WIDTH)),
    ),
  ]);
  return [...cells, ...more];
}

export function renderCheckReport(page: TerminalPage, report: CheckReport, rerun: RerunCommand): void {
  const { verdicts, updated_baseline, total_sessions, notes, passed } = report;
  renderReportHeader(page, 'Check', report, rerun);
  page.gap();
  const rows = verdicts.flatMap((verdict, at): StyledText[][] => {
    const status = statusLabel(verdict);
    const [actual, limit] = actualAndLimitLabels(verdict);
    return [
      ...(at > 0 ? [[]] : []),
      [withTone(STATUS_TONES[status], status), withTone('strong', verdictTitle(verdict))],
      ['', `actual ${actual}, limit ${limit} (${verdict.source}, level ${verdict.level})`],
      ['', withTone('faint', verdict.evidence)],
      ...locationCells(verdict, page).map((cell) => ['', cell]),
    ];
  });
  page.table([{}, { share: 1, wrap: true }], rows);
  renderFootnotes(page, notes);
  page.gap();
  if (updated_baseline !== null)
    page.paragraph(
      `Baseline written to ${shortPath(updated_baseline, page.terminal)}, from ${plural(total_sessions, 'session')}.`,
      '',
    );
  const [headline, counts] = formatHeadlineAndCounts(report);
  if (counts !== '') page.paragraph([withTone(passed ? 'good' : 'bad', `${headline}: `), `${counts}.`], '');
}
