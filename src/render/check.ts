import { plural } from '../base/excerpt.ts';
import { groupBy } from '../base/group.ts';
import type { Verdict } from '../checks/verdict.ts';
import type { CheckReport } from '../pipeline/check.ts';
import { conclusionOf, figuresOf, firstPlaces, markOf, titleOf } from './check-text.ts';
import { location, shortPath } from './figures.ts';
import { type Page, type Text, type Tone, toned } from './page.ts';
import { openReport } from './scope.ts';
import { footnotes } from './sections.ts';

const TONES: Record<ReturnType<typeof markOf>, Tone> = { PASS: 'good', FAIL: 'bad', WARN: 'fair', 'NO DATA': 'fair' };
const MARK_WIDTH = 11;

/** Places with the same message stand under it together. */
function placeCells(verdict: Verdict, { terminal }: Page): Text[] {
  const { shown, more } = firstPlaces(verdict);
  const cells = [...groupBy(shown, ({ message }) => message)].flatMap(([message, places]) => [
    message.endsWith('.') ? message : `${message}:`,
    ...places.map(({ source, line }) => toned('faint', location(source, line, terminal, MARK_WIDTH))),
  ]);
  return [...cells, ...more];
}

export function renderCheck(page: Page, report: CheckReport): void {
  const { verdicts, updated_baseline, total_sessions, notes, passed } = report;
  openReport(page, 'Check', report);
  page.gap();
  const rows = verdicts.flatMap((verdict, at): Text[][] => {
    const mark = markOf(verdict);
    const [actual, limit] = figuresOf(verdict);
    return [
      ...(at > 0 ? [[]] : []),
      [toned(TONES[mark], mark), toned('strong', titleOf(verdict))],
      ['', `actual ${actual}, limit ${limit} (${verdict.source}, level ${verdict.level})`],
      ['', toned('faint', verdict.evidence)],
      ...placeCells(verdict, page).map((cell) => ['', cell]),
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
  const [headline, counts] = conclusionOf(report);
  if (counts !== '') page.paragraph([toned(passed ? 'good' : 'bad', `${headline}: `), `${counts}.`], '');
}
