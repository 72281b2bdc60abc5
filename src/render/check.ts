import { plural } from '../base/excerpt.ts';
import type { CheckReport } from '../pipeline/check.ts';
import { conclusionOf, figuresOf, markOf, placeLines, titleOf } from './check-text.ts';
import { shortPath } from './figures.ts';
import { clip, type Page, type Text, type Tone, toned } from './page.ts';
import { openReport } from './scope.ts';
import { footnotes } from './sections.ts';

const TONES: Record<ReturnType<typeof markOf>, Tone> = { PASS: 'good', FAIL: 'bad', WARN: 'fair', 'NO DATA': 'fair' };
/** The width of the columns beside a path. */
const BESIDE_A_PATH = 24;

export function renderCheck(page: Page, report: CheckReport): void {
  const { verdicts, updated_baseline, total_sessions, notes, passed } = report;
  openReport(page, 'Check', report);
  page.gap();
  const rows = verdicts.flatMap((verdict, at): Text[][] => {
    const mark = markOf(verdict);
    const [actual, limit] = figuresOf(verdict);
    const places = placeLines(verdict, ({ source }) =>
      clip(shortPath(source, page.terminal), page.terminal.columns - BESIDE_A_PATH, 'end'),
    );
    return [
      ...(at > 0 ? [[]] : []),
      [toned(TONES[mark], mark), toned('strong', titleOf(verdict))],
      ['', `actual ${actual}, limit ${limit} (${verdict.source}, level ${verdict.level})`],
      ['', toned('faint', verdict.evidence)],
      ...places.map((line) => ['', line]),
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
