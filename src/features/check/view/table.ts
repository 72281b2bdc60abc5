import { plural } from '../../../base/excerpt.ts';
import { groupBy } from '../../../base/group.ts';
import { location, shortPath } from '../../../render/figures.ts';
import { type Page, type Text, type Tone, withTone } from '../../../render/page.ts';
import { renderReportHeader } from '../../../render/scope.ts';
import { footnotes } from '../../../render/sections.ts';
import type { Verdict } from '../compute/verdict.ts';
import type { CheckReport } from '../index.ts';
import { actualAndLimit, checkSummary, firstLocations, statusLabel, verdictTitle } from './text.ts';

const TONES: Record<ReturnType<typeof statusLabel>, Tone> = {
  PASS: 'good',
  FAIL: 'bad',
  WARN: 'fair',
  'NO DATA': 'fair',
};
const STATUS_WIDTH = 11;

/** Groups the locations by message. */
function locationCells(verdict: Verdict, { terminal }: Page): Text[] {
  const { shown, more } = firstLocations(verdict);
  const cells = [...groupBy(shown, ({ message }) => message)].flatMap(([message, places]) => [
    message.endsWith('.') ? message : `${message}:`,
    ...places.map(({ source, line }) => withTone('faint', location(source, line, terminal, STATUS_WIDTH))),
  ]);
  return [...cells, ...more];
}

export function renderCheck(page: Page, report: CheckReport): void {
  const { verdicts, updated_baseline, total_sessions, notes, passed } = report;
  renderReportHeader(page, 'Check', report);
  page.gap();
  const rows = verdicts.flatMap((verdict, at): Text[][] => {
    const status = statusLabel(verdict);
    const [actual, limit] = actualAndLimit(verdict);
    return [
      ...(at > 0 ? [[]] : []),
      [withTone(TONES[status], status), withTone('strong', verdictTitle(verdict))],
      ['', `actual ${actual}, limit ${limit} (${verdict.source}, level ${verdict.level})`],
      ['', withTone('faint', verdict.evidence)],
      ...locationCells(verdict, page).map((cell) => ['', cell]),
    ];
  });
  page.table([{}, { share: 1, wrap: true }], rows);
  footnotes(page, notes);
  page.gap();
  if (updated_baseline !== null)
    page.paragraph(
      `Baseline written to ${shortPath(updated_baseline, page.terminal)}, from ${plural(total_sessions, 'session')}.`,
      '',
    );
  const [headline, counts] = checkSummary(report);
  if (counts !== '') page.paragraph([withTone(passed ? 'good' : 'bad', `${headline}: `), `${counts}.`], '');
}
