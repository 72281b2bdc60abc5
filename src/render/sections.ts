import type { TaskPointer } from '../analysis/diagnosis.ts';
import type { Overview } from '../analysis/overview.ts';
import { UNKNOWN } from '../analysis/value-text.ts';
import { outOf, plural, withoutControlCodes } from '../base/excerpt.ts';
import type { Finding, Scorer, SessionSummary } from '../metrics/schema.ts';
import { embedderFamily } from '../metrics/scorer.ts';
import { COMPONENTS } from '../scoring/formulas.ts';
import { bar, componentName, fitnessText, fixed, localTime, location, shortId } from './figures.ts';
import { clip, type Page, type PageWriter, type Text, withTone } from './page.ts';

const MAX_LINES_SHOWN = 6;
const TASK_INDENT = 8;

export function intentText(intent: string): Text {
  return intent === '' ? withTone('faint', '(no prompt text)') : intent;
}

/** The scorer's non-default settings, for use in a heading. */
export function scorerLabels(scorer: Scorer): string[] {
  return [
    ...(scorer.profile === 'calibrated' ? [] : [`${scorer.profile} profile`]),
    ...(embedderFamily(scorer) === 'builtin' ? [] : [scorer.embedder]),
  ];
}

type SessionHeader = Pick<SessionSummary, 'session_id' | 'project' | 'agent' | 'started_at' | 'scorer'>;

export function sessionSubtitle({ project, agent, started_at, scorer }: SessionHeader): string {
  return [project, agent, localTime(started_at), ...scorerLabels(scorer)].filter(Boolean).join(' · ');
}

export function sessionHeading(page: PageWriter, session: SessionHeader): void {
  page.heading(`Session ${shortId(session.session_id)}`, `· ${sessionSubtitle(session)}`);
}

export function componentBars(page: PageWriter, { components }: Overview, tasks: number): void {
  page.table(
    [{ name: 'Component' }, {}, { name: 'Mean' }, { share: 1 }],
    COMPONENTS.map((component) => {
      const { mean, tasks: recorded } = components[component];
      if (mean === null)
        return [
          componentName(component),
          withTone('faint', 'not in the log'),
          UNKNOWN,
          withTone('faint', 'a typical value stands in'),
        ];
      return [
        componentName(component),
        bar(mean),
        fixed(mean),
        withTone('faint', recorded < tasks ? `recorded for ${outOf(recorded, tasks)} tasks` : ''),
      ];
    }),
  );
}

export type TaskListRenderer = typeof renderTaskList;

export function renderTaskList(
  page: PageWriter,
  pointers: TaskPointer[],
  target: number,
  withComponent: boolean,
): void {
  const indent = ' '.repeat(TASK_INDENT);
  for (const pointer of pointers) {
    const intent = clip(pointer.user_intent, page.terminal.columns - TASK_INDENT);
    const problems = [
      ...pointer.problems,
      ...(withComponent ? [`weakest: ${componentName(pointer.weakest_component)}`] : []),
    ];
    page.table([{}, { share: 1 }], [[fitnessText(pointer.overall_fitness, target), intentText(intent)]]);
    page.paragraph(
      [withTone('faint', `${shortId(pointer.session_id)} task ${pointer.task}: `), problems.join(', ')],
      indent,
    );
    page.paragraph(withTone('faint', location(pointer.source, pointer.line, page.terminal, TASK_INDENT)), indent);
  }
}

export function renderWorthReading(
  page: PageWriter,
  pointers: TaskPointer[],
  target: number,
  list: TaskListRenderer = renderTaskList,
): void {
  if (pointers.length === 0) return;
  page.heading('Most worth reading', '(obs receipt <session or file> --task N)');
  list(page, pointers, target, false);
}

export function renderFinding(page: PageWriter, finding: Finding, prefix: string): void {
  const lines =
    finding.lines.slice(0, MAX_LINES_SHOWN).join(', ') + (finding.lines.length > MAX_LINES_SHOWN ? ', …' : '');
  const where = `${finding.lines.length === 1 ? 'line' : 'lines'} ${lines}${finding.log ? ` of ${finding.log.split('/').pop()}` : ''}`;
  page.paragraph([withTone('fair', finding.id), withTone('faint', ` ${prefix}${where}`)]);
  page.paragraph(finding.message, '    ');
  if (finding.subject !== '')
    page.paragraph(withTone('faint', clip(`> ${finding.subject}`, page.terminal.columns - 4)), '    ');
}

export function antipatternTable(page: PageWriter, { common_antipatterns }: Overview, maxRows: number): void {
  if (common_antipatterns.length === 0) return;
  page.heading('Top antipatterns');
  page.table(
    [
      { name: 'Found in', align: 'right' },
      { name: 'Rule', share: 1 },
      { name: 'Meaning', share: 1 },
    ],
    common_antipatterns
      .slice(0, maxRows)
      .map(({ id, count, title }) => [plural(count, 'task'), id, withTone('faint', title === id ? '' : title)]),
  );
}

export function footnotes(page: PageWriter, notes: string[]): void {
  if (notes.length > 0) page.gap();
  for (const note of notes) page.paragraph(withTone('faint', note), '');
}

/** Lines are not wrapped, because that would break the diff format. */
export function renderDiff(page: Page, diff: string): void {
  page.gap();
  for (const line of diff.trimEnd().split('\n').map(withoutControlCodes))
    page.line([withTone(/^\+(?!\+\+)/.test(line) ? 'good' : /^-(?!--)/.test(line) ? 'bad' : 'faint', line)]);
}
