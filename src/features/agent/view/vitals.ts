import { percentText, tokenCountText } from '../../../analysis/value-text.ts';
import { formatNames, plural } from '../../../base/excerpt.ts';
import {
  changeText,
  componentName,
  fixed,
  intervalText,
  localTime,
  sparkline,
  VERDICT_TEXTS,
} from '../../../render/figures.ts';
import { type Page, type Text, withTone } from '../../../render/page.ts';
import { scopeLabels } from '../../../render/scope.ts';
import { footnotes } from '../../../render/sections.ts';
import { DIMENSIONS } from '../../../scoring/grade.ts';
import { WEEK_MINUTES } from '../../../session/metadata.ts';
import type { GradeTrend } from '../compute/grade-trend.ts';
import type { LessonEffect } from '../compute/lesson-effects.ts';
import type { Plateau } from '../compute/plateau.ts';
import { CI_STATES } from '../compute/pull-requests.ts';
import type { AgentUsage, ReportedLimit, WindowUsage } from '../compute/usage.ts';
import type { PullRequests } from '../pull-requests.ts';
import type { Vitals } from '../vitals.ts';
import { HOW_TO_GET_LESSONS, lessonTable } from './effects.ts';
import { bottleneckText, HOW_TO_VENT, ownerCounts } from './friction.ts';
import { neglectedText, plateauText } from './next.ts';

const MAX_LESSONS = 3;
const NEAR_LIMIT_PERCENT = 80;
const HOW_TO_SCORE = 'Run "obs score", or have each session scored with "obs hook install".';

/** Unlike a heading, this has no blank line above it, so that all six cards fit on one screen. */
function cardTitle(page: Page, title: string, aside: string = ''): void {
  page.paragraph([withTone('strong', title), withTone('faint', aside && ` · ${aside}`)], '');
}

function usedText(percent: number): Text {
  return withTone(percent >= NEAR_LIMIT_PERCENT ? 'bad' : 'strong', percentText(percent / 100));
}

function windowUsageText({ tokens, limit_tokens, used_percent }: WindowUsage, span: string): Text[] {
  const share = used_percent === null ? [] : [' (', usedText(used_percent), ` of ${tokenCountText(limit_tokens)})`];
  return [`${tokenCountText(tokens)} in ${span}`, ...share];
}

function limitText({ name, window_minutes, used_percent, at, resets_at, runs_out_at }: ReportedLimit): Text[] {
  const window = window_minutes === WEEK_MINUTES ? 'weekly' : `${Number((window_minutes / 60).toFixed(1))} h`;
  const when = (time: string): string => localTime(time).slice(5);
  const pace = runs_out_at ? withTone('bad', `; at that pace, out by ${when(runs_out_at)}`) : '';
  return [
    `${name ? `${name} ` : ''}${window} limit `,
    usedText(used_percent),
    ` used at ${when(at)}`,
    resets_at ? `, resets ${when(resets_at)}` : '',
    pace,
  ];
}

function agentUsage(page: Page, { agent, five_hours, week, is_lower_bound, reported_limits }: AgentUsage): void {
  if (week.tokens === null) page.paragraph(`${agent}: its logs record no tokens.`);
  else
    page.paragraph([
      `${agent}: tokens ${is_lower_bound ? 'at least ' : ''}`,
      ...windowUsageText(five_hours, '5 h'),
      ', ',
      ...windowUsageText(week, '7 days'),
    ]);
  for (const limit of reported_limits) page.paragraph(limitText(limit), '    ');
}

function usageCard(page: Page, { agents, newest_work }: Vitals['usage']): void {
  cardTitle(page, 'Subscription use', newest_work ? `counting work up to ${localTime(newest_work)}` : '');
  if (agents.length === 0) page.paragraph(`No stored work in the last 7 days. ${HOW_TO_SCORE}`);
  for (const usage of agents) agentUsage(page, usage);
  const hasLimit = ({ five_hours, week, reported_limits }: AgentUsage): boolean =>
    reported_limits.length > 0 || five_hours.limit_tokens !== null || week.limit_tokens !== null;
  if (agents.length > 0 && !agents.some(hasLimit))
    page.paragraph(withTone('faint', 'No limit is known: set usage_limits, or run "obs hook install --statusline".'));
}

function lessonCard(page: Page, lessons: LessonEffect[]): void {
  const tested = lessons.filter(({ status }) => status !== 'too_early');
  cardTitle(page, 'Lesson effects', lessons.length > 0 ? 'for all of them: obs agent lessons' : '');
  if (lessons.length === 0) page.paragraph(HOW_TO_GET_LESSONS);
  else if (tested.length === 0)
    page.paragraph('Too early to tell: none has enough comparable sessions with and without it.');
  else lessonTable(page, tested, MAX_LESSONS);
}

function plateauCard(page: Page, plateau: Plateau): void {
  const { category, sessions, shares } = plateau;
  const counts = shares.flatMap((each) => (each.sessions > 0 ? `${each.category} ${each.sessions}` : []));
  cardTitle(page, 'Plateau');
  if (sessions === 0) page.paragraph(`No sessions yet. ${HOW_TO_SCORE}`);
  else if (category === null)
    page.paragraph(`None. Of the last ${plural(sessions, 'session')}: ${counts.join(', ')}.${neglectedText(plateau)}`);
  else page.paragraph([withTone('fair', `${plateauText(plateau)}.`), neglectedText(plateau)]);
}

function pullRequestCard(page: Page, { whose, queue, error }: PullRequests): void {
  cardTitle(page, 'Pull requests', whose === 'mine' ? 'yours' : '');
  if (error !== null) page.paragraph(`Not known: ${error}`);
  else if (!queue) page.paragraph('Off. To ask gh for them, add --prs, or set pull_requests to "mine" or "all".');
  else if (queue.count === 0) page.paragraph('None open.');
  else {
    const { count, is_capped, ci, open } = queue;
    const states = CI_STATES.flatMap((state) =>
      ci[state] > 0 ? `${ci[state]} ${state === 'none' ? 'with no checks' : state}` : [],
    );
    page.paragraph(
      `${is_capped ? 'The newest ' : ''}${count} open, the oldest for ${fixed(open[0]?.age_days ?? null, 1)} days. CI: ${states.join(', ')}.`,
    );
    // Titles appear only in the JSON: anyone can write one, and this text goes into an agent's prompt.
    const failing = open.flatMap((each) => (each.ci === 'failing' ? `#${each.number}` : []));
    if (failing.length > 0) page.paragraph([withTone('bad', 'Failing'), `, oldest first: ${formatNames(failing)}`]);
  }
}

function gradeCard(page: Page, trend: GradeTrend | null): void {
  const howTo = 'No grades: "obs agent grade" has a chat model give them.';
  cardTitle(page, 'Grade trend', trend ? `${trend.judge ?? 'fitness'}, up to ${trend.until}` : '');
  if (!trend) {
    page.paragraph(howTo);
    return;
  }
  const { judge, sessions, before, after, difference, interval, verdict, values, dimensions } = trend;
  const change = `${changeText(difference, 'score')}${interval ? `, ${intervalText(interval, 'score')}` : ''}`;
  const earlier =
    before === null
      ? []
      : [`, against ${fixed(before)} in the ${sessions.before} before (${change}): `, VERDICT_TEXTS[verdict]];
  page.paragraph([
    `${fixed(after)} in the last ${plural(sessions.after, 'session')}`,
    ...earlier,
    '.',
    values.length > 2 ? ` ${sparkline(values)}` : '',
  ]);
  if (judge === null || !dimensions) page.paragraph(withTone('faint', howTo));
  else
    page.paragraph(
      DIMENSIONS.map(
        (each) =>
          `${componentName(each)} ${[dimensions[each].before, dimensions[each].after].flatMap((value) => (value === null ? [] : fixed(value))).join('→')}`,
      ).join(', '),
    );
}

export function renderVitals(page: Page, vitals: Vitals): void {
  const { friction, total_sessions, notes } = vitals;
  const [dates, ...facts] = scopeLabels(vitals);
  page.heading(
    'Vitals',
    `· ${[...(total_sessions > 0 ? [plural(total_sessions, 'session'), dates] : []), ...facts].join(' · ') || 'no sessions'}`,
  );
  page.gap();
  usageCard(page, vitals.usage);
  lessonCard(page, vitals.lessons);
  plateauCard(page, vitals.plateau);
  pullRequestCard(page, vitals.pull_requests);
  cardTitle(page, 'Friction', `last ${plural(friction.days, 'day')}`);
  page.paragraph(
    friction.total_vents > 0
      ? `${bottleneckText(friction)} By owner: ${ownerCounts(friction)}.`
      : `No vents. ${HOW_TO_VENT}`,
  );
  gradeCard(page, vitals.grades);
  if (total_sessions > 0) footnotes(page, [notes.join(' ')]);
}
