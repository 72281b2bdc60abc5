import type { TaskPointer } from '../analysis/diagnosis.ts';
import type { Overview } from '../analysis/overview.ts';
import { UNKNOWN } from '../analysis/value-text.ts';
import { outOf, plural, withoutControlCodes } from '../base/excerpt.ts';
import type { Finding, Scorer, SessionSummary } from '../metrics/schema.ts';
import { embedderFamily } from '../metrics/scorer.ts';
import { COMPONENTS } from '../scoring/formulas.ts';
import { bar, componentName, fitnessText, fixed, localTime, location, shortId } from './figures.ts';
import { clip, type Page, type Sheet, type Text, toned } from './page.ts';

const MOST_LINES_SHOWN = 6;
const POINTER_INDENT = 8;

export function intentText(intent: string): Text {
  return intent === '' ? toned('faint', '(no prompt text)') : intent;
}

/** How the scorer departs from the default, for a heading. */
export function scorerFacts(scorer: Scorer): string[] {
  return [
    ...(scorer.profile === 'calibrated' ? [] : [`${scorer.profile} profile`]),
    ...(embedderFamily(scorer) === 'builtin' ? [] : [scorer.embedder]),
  ];
}

type Headed = Pick<SessionSummary, 'session_id' | 'project' | 'agent' | 'started_at' | 'scorer'>;

export function sessionFacts({ project, agent, started_at, scorer }: Headed): string {
  return [project, agent, localTime(started_at), ...scorerFacts(scorer)].filter(Boolean).join(' · ');
}

export function sessionHeading(page: Sheet, session: Headed): void {
  page.heading(`Session ${shortId(session.session_id)}`, `· ${sessionFacts(session)}`);
}

export function componentBars(page: Sheet, { components }: Overview, tasks: number): void {
  page.table(
    [{ name: 'Component' }, {}, { name: 'Mean' }, { share: 1 }],
    COMPONENTS.map((component) => {
      const { mean, tasks: recorded } = components[component];
      if (mean === null)
        return [
          componentName(component),
          toned('faint', 'not in the log'),
          UNKNOWN,
          toned('faint', 'a typical value stands in'),
        ];
      return [
        componentName(component),
        bar(mean),
        fixed(mean),
        toned('faint', recorded < tasks ? `recorded for ${outOf(recorded, tasks)} tasks` : ''),
      ];
    }),
  );
}

export type PointerList = typeof taskPointers;

export function taskPointers(page: Sheet, pointers: TaskPointer[], target: number, withComponent: boolean): void {
  const indent = ' '.repeat(POINTER_INDENT);
  for (const pointer of pointers) {
    const intent = clip(pointer.user_intent, page.terminal.columns - POINTER_INDENT);
    const problems = [
      ...pointer.problems,
      ...(withComponent ? [`weakest: ${componentName(pointer.weakest_component)}`] : []),
    ];
    page.table([{}, { share: 1 }], [[fitnessText(pointer.overall_fitness, target), intentText(intent)]]);
    page.paragraph(
      [toned('faint', `${shortId(pointer.session_id)} task ${pointer.task}: `), problems.join(', ')],
      indent,
    );
    page.paragraph(toned('faint', location(pointer.source, pointer.line, page.terminal, POINTER_INDENT)), indent);
  }
}

export function worthReading(
  page: Sheet,
  pointers: TaskPointer[],
  target: number,
  list: PointerList = taskPointers,
): void {
  if (pointers.length === 0) return;
  page.heading('Most worth reading', '(obs receipt <session or file> --task N)');
  list(page, pointers, target, false);
}

export function findingLines(page: Sheet, finding: Finding, prefix: string): void {
  const lines =
    finding.lines.slice(0, MOST_LINES_SHOWN).join(', ') + (finding.lines.length > MOST_LINES_SHOWN ? ', …' : '');
  const where = `${finding.lines.length === 1 ? 'line' : 'lines'} ${lines}${finding.log ? ` of ${finding.log.split('/').pop()}` : ''}`;
  page.paragraph([toned('fair', finding.id), toned('faint', ` ${prefix}${where}`)]);
  page.paragraph(finding.message, '    ');
  if (finding.subject !== '')
    page.paragraph(toned('faint', clip(`> ${finding.subject}`, page.terminal.columns - 4)), '    ');
}

export function antipatternTable(page: Sheet, { common_antipatterns }: Overview, most: number): void {
  if (common_antipatterns.length === 0) return;
  page.heading('Top antipatterns');
  page.table(
    [
      { name: 'Found in', align: 'right' },
      { name: 'Rule', share: 1 },
      { name: 'Meaning', share: 1 },
    ],
    common_antipatterns
      .slice(0, most)
      .map(({ id, count, title }) => [plural(count, 'task'), id, toned('faint', title === id ? '' : title)]),
  );
}

export function footnotes(page: Sheet, notes: string[]): void {
  if (notes.length > 0) page.gap();
  for (const note of notes) page.paragraph(toned('faint', note), '');
}

/** Its lines are not wrapped, so that they stay a diff. */
export function renderDiff(page: Page, diff: string): void {
  page.gap();
  for (const line of diff.trimEnd().split('\n').map(withoutControlCodes))
    page.line([toned(/^\+(?!\+\+)/.test(line) ? 'good' : /^-(?!--)/.test(line) ? 'bad' : 'faint', line)]);
}
