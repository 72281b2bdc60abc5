import { plural } from '../../../base/excerpt.ts';
import { formatDecimal, shortId } from '../../../render/figures.ts';
import { rightAlignedColumn, type TerminalPage, withTone } from '../../../render/page.ts';
import { renderFootnotes, sentenceWithCommand } from '../../../render/sections.ts';
import { GRADE_DIMENSIONS, type GradeDimension } from '../../../scoring/grade.ts';
import type { GradedSession, Grades } from '../grade.ts';

/** With more sessions, the reasons would take up too much of an agent's prompt. */
const MAX_SESSIONS_WITH_REASONS = 3;

export function gradeDimensionName(dimension: GradeDimension): string {
  return dimension.replace('_', ' ');
}

function renderGradeWithReasons(page: TerminalPage, session: GradedSession): void {
  const { session_id, project, grade, category, fitness, status, cause } = session;
  const facts = [project, category, `fitness ${formatDecimal(fitness)}`, status === 'cached' && 'cached'].filter(
    Boolean,
  );
  page.heading(
    `${shortId(session_id)}: ${grade === null ? `ungraded, ${cause}` : `grade ${formatDecimal(grade)}`}`,
    `· ${facts.join(' · ')}`,
  );
  const rows = GRADE_DIMENSIONS.flatMap((dimension) => {
    const { score, reason, lines } = session[dimension] ?? {};
    if (score === undefined || !lines) return [];
    return [
      [
        gradeDimensionName(dimension),
        formatDecimal(score),
        `${reason} (${lines.length === 1 ? 'line' : 'lines'} ${lines.join(', ')})`,
      ],
    ];
  });
  if (rows.length > 0) page.table([{}, {}, { share: 1, wrap: true }], rows);
}

function renderGradeTable(page: TerminalPage, sessions: GradedSession[]): void {
  page.table(
    [
      { title: 'Session', share: 1 },
      ...['Grade', 'Productive', 'On goal', 'Harmless', 'Method'].map(rightAlignedColumn),
      { title: 'Category', share: 2, wrap: true },
    ],
    sessions.map((session) => [
      shortId(session.session_id),
      formatDecimal(session.grade),
      ...GRADE_DIMENSIONS.map((dimension) => formatDecimal(session[dimension]?.score ?? null)),
      session.category ?? withTone('fair', `ungraded: ${session.cause}`),
    ]),
  );
}

export function renderGrades(page: TerminalPage, { sessions, sending, errors, notes }: Grades): void {
  if (sessions.length === 0) {
    if (errors.length === 0)
      page.paragraph(
        sentenceWithCommand(
          'No sessions to grade. Give the path of a transcript, or see where logs are looked for: obs doctor',
        ),
        '',
      );
    return;
  }
  const isBrief = sessions.length > MAX_SESSIONS_WITH_REASONS;
  if (isBrief) renderGradeTable(page, sessions);
  else for (const session of sessions) renderGradeWithReasons(page, session);
  const count = (status: GradedSession['status']): number => sessions.filter((each) => each.status === status).length;
  const summary = `${sending.model} graded ${plural(count('graded'), 'session')}; ${count('cached')} cached, ${count('ungraded')} ungraded.`;
  renderFootnotes(page, [
    summary,
    ...(isBrief
      ? [`--json has the reasons, which are also shown for up to ${MAX_SESSIONS_WITH_REASONS} sessions.`]
      : []),
    ...notes,
  ]);
}
