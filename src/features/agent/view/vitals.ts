import type { SuggestedCommands } from '../../../analysis/suggested-commands.ts';
import { percentText, tokenCountText } from '../../../analysis/value-text.ts';
import { formatNames, plural } from '../../../base/excerpt.ts';
import {
  CHANGE_VERDICT_TEXTS,
  changeText,
  formatDecimal,
  formatLocalDateTime,
  intervalText,
  sparkline,
} from '../../../render/figures.ts';
import { type StyledText, type TerminalPage, withTone } from '../../../render/page.ts';
import { scopeLabels } from '../../../render/scope.ts';
import { actionText, renderFootnotes, sentenceWithCommand } from '../../../render/sections.ts';
import { limitName } from '../../../render/spend.ts';
import { GRADE_DIMENSIONS } from '../../../scoring/grade.ts';
import type { GradeTrend } from '../compute/grade-trend.ts';
import type { LessonEffect } from '../compute/lesson-effects.ts';
import type { CategoryBalance } from '../compute/plateau.ts';
import { CI_STATES } from '../compute/pull-requests.ts';
import type { AgentUsage, ReportedLimit, WindowTokenUsage } from '../compute/usage.ts';
import type { PullRequestsResult } from '../pull-requests.ts';
import type { Vitals } from '../vitals.ts';
import { noLessonsText, renderLessonTable } from './effects.ts';
import { bottleneckText, NO_VENTS_TEXT, ventsByOwnerText } from './friction.ts';
import { gradeDimensionName } from './grades.ts';
import { neglectedCategoriesText, plateauText } from './next.ts';

const MAX_LESSONS_SHOWN = 3;
const NEAR_LIMIT_PERCENT = 80;
const HOW_TO_SCORE_HINT = 'To have each session scored: obs hook install';

/** Writes a card's title with no blank line above it, so that all six cards fit on one screen. */
function renderCardTitle(page: TerminalPage, title: string, aside: string = ''): void {
  page.paragraph([withTone('strong', title), ...sentenceWithCommand(aside && ` · ${aside}`, 'faint')], '');
}

function usedPercentText(percent: number): StyledText {
  return withTone(percent >= NEAR_LIMIT_PERCENT ? 'bad' : 'strong', percentText(percent / 100));
}

function windowUsageText({ tokens, limit_tokens, used_percent }: WindowTokenUsage, span: string): StyledText[] {
  const share =
    used_percent === null ? [] : [' (', usedPercentText(used_percent), ` of ${tokenCountText(limit_tokens)})`];
  return [`${tokenCountText(tokens)} in ${span}`, ...share];
}

function reportedLimitText(limit: ReportedLimit): StyledText[] {
  const { used_percent, at, resets_at, runs_out_at } = limit;
  const when = (time: string): string => formatLocalDateTime(time).slice(5);
  const pace = runs_out_at ? withTone('bad', `; at that pace, out by ${when(runs_out_at)}`) : '';
  return [
    `${limitName(limit)} `,
    usedPercentText(used_percent),
    ` used at ${when(at)}`,
    resets_at ? `, resets ${when(resets_at)}` : '',
    pace,
  ];
}

function renderAgentUsage(
  page: TerminalPage,
  { agent, five_hours, week, is_lower_bound, reported_limits }: AgentUsage,
): void {
  if (week.tokens === null) page.paragraph(`${agent}: its logs record no tokens.`);
  else
    page.paragraph([
      `${agent}: tokens ${is_lower_bound ? 'at least ' : ''}`,
      ...windowUsageText(five_hours, '5 h'),
      ', ',
      ...windowUsageText(week, '7 days'),
    ]);
  for (const limit of reported_limits) page.paragraph(reportedLimitText(limit), '    ');
}

function renderUsageCard(page: TerminalPage, { agents, newest_work }: Vitals['usage']): void {
  renderCardTitle(
    page,
    'Subscription use',
    newest_work ? `counting work up to ${formatLocalDateTime(newest_work)}` : '',
  );
  if (agents.length === 0) page.paragraph(sentenceWithCommand(`No work in the last 7 days. ${HOW_TO_SCORE_HINT}`));
  for (const usage of agents) renderAgentUsage(page, usage);
  const hasLimit = ({ five_hours, week, reported_limits }: AgentUsage): boolean =>
    reported_limits.length > 0 || five_hours.limit_tokens !== null || week.limit_tokens !== null;
  if (agents.length > 0 && !agents.some(hasLimit))
    page.paragraph(
      sentenceWithCommand('No limit is known. Set usage_limits, or run: obs hook install --statusline', 'faint'),
    );
}

function renderLessonCard(page: TerminalPage, lessons: LessonEffect[], commands: SuggestedCommands): void {
  const tested = lessons.filter(({ status }) => status !== 'too_early');
  const all = lessons.length > 0 ? commands.report('agent lessons', { reward: commands.choice.reward }) : null;
  renderCardTitle(page, 'Lesson effects', all ? `for all of them: ${all}` : '');
  if (lessons.length === 0) page.paragraph(noLessonsText(commands));
  else if (tested.length === 0)
    page.paragraph('Too early to tell: none has enough comparable sessions with and without it.');
  else renderLessonTable(page, tested, MAX_LESSONS_SHOWN);
}

function renderPlateauCard(page: TerminalPage, plateau: CategoryBalance): void {
  const { category, sessions, shares } = plateau;
  const counts = shares.flatMap((each) => (each.sessions > 0 ? `${each.category} ${each.sessions}` : []));
  renderCardTitle(page, 'Mix of work');
  if (sessions === 0) page.paragraph('No sessions yet.');
  else if (category === null)
    page.paragraph(
      `No kind dominates. Of the last ${plural(sessions, 'session')}: ${counts.join(', ')}.${neglectedCategoriesText(plateau)}`,
    );
  else page.paragraph([withTone('fair', `${plateauText(plateau)}.`), neglectedCategoriesText(plateau)]);
}

function renderPullRequestCard(page: TerminalPage, { whose, queue, error }: PullRequestsResult): void {
  renderCardTitle(page, 'Pull requests', whose === 'mine' ? 'yours' : '');
  if (error !== null) page.paragraph(`Not known: ${error}`);
  else if (!queue) page.paragraph('Off. To ask gh for them, add --prs, or set pull_requests to "mine" or "all".');
  else if (queue.count === 0) page.paragraph('None open.');
  else {
    const { count, is_capped, ci, open } = queue;
    const states = CI_STATES.flatMap((state) =>
      ci[state] > 0 ? `${ci[state]} ${state === 'none' ? 'with no checks' : state}` : [],
    );
    page.paragraph(
      `${is_capped ? 'The newest ' : ''}${count} open, the oldest for ${formatDecimal(open[0]?.age_days ?? null, 1)} days. CI: ${states.join(', ')}.`,
    );
    // Titles appear only in the JSON: anyone can write one, and this text goes into an agent's prompt.
    const failing = open.flatMap((each) => (each.ci === 'failing' ? `#${each.number}` : []));
    if (failing.length > 0) page.paragraph([withTone('bad', 'Failing'), `, oldest first: ${formatNames(failing)}`]);
  }
}

function renderGradeCard(page: TerminalPage, trend: GradeTrend | null, commands: SuggestedCommands): void {
  const howTo = actionText({
    text: 'No grades yet. A chat model can give them.',
    command: commands.plain('agent grade', commands.choice.paths, commands.filterFlags),
  });
  renderCardTitle(page, 'Grade trend', trend ? `${trend.judge ?? 'fitness'}, up to ${trend.until}` : '');
  if (!trend) {
    page.paragraph(howTo);
    return;
  }
  const { judge, sessions, before, after, difference, interval, verdict, values, dimensions } = trend;
  const change = `${changeText(difference, 'score')}${interval ? `, likely ${intervalText(interval, 'score')}` : ''}`;
  const earlier =
    before === null
      ? []
      : [
          `, against ${formatDecimal(before)} in the ${sessions.before} before (${change}): `,
          CHANGE_VERDICT_TEXTS[verdict],
        ];
  page.paragraph([
    `${formatDecimal(after)} in the last ${plural(sessions.after, 'session')}`,
    ...earlier,
    '.',
    values.length > 2 ? ` ${sparkline(values)}` : '',
  ]);
  if (judge === null || !dimensions) page.paragraph(howTo);
  else
    page.paragraph(
      GRADE_DIMENSIONS.map(
        (each) =>
          `${gradeDimensionName(each)} ${[dimensions[each].before, dimensions[each].after].flatMap((value) => (value === null ? [] : formatDecimal(value))).join('→')}`,
      ).join(', '),
    );
}

export function renderVitals(page: TerminalPage, vitals: Vitals, commands: SuggestedCommands): void {
  const { friction, total_sessions, notes } = vitals;
  const [dates, ...facts] = scopeLabels(vitals);
  page.heading(
    'Vitals',
    `· ${[...(total_sessions > 0 ? [plural(total_sessions, 'session'), dates] : []), ...facts].join(' · ') || 'no sessions'}`,
  );
  page.gap();
  renderUsageCard(page, vitals.usage);
  renderLessonCard(page, vitals.lessons, commands);
  renderPlateauCard(page, vitals.plateau);
  renderPullRequestCard(page, vitals.pull_requests);
  renderCardTitle(page, 'Friction', `last ${plural(friction.days, 'day')}`);
  page.paragraph(
    friction.total_vents > 0 ? `${bottleneckText(friction)} By owner: ${ventsByOwnerText(friction)}.` : NO_VENTS_TEXT,
  );
  renderGradeCard(page, vitals.grades, commands);
  if (total_sessions > 0) renderFootnotes(page, notes);
}
