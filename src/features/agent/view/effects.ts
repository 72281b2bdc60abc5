import type { SuggestedCommands } from '../../../analysis/suggested-commands.ts';
import { durationText, percentText, tokenCountText } from '../../../analysis/value-text.ts';
import { formatLocalDate } from '../../../analysis/window.ts';
import { plural } from '../../../base/excerpt.ts';
import { changeText, intervalText } from '../../../render/figures.ts';
import { type Column, rightAlignedColumn, type StyledText, type TerminalPage, withTone } from '../../../render/page.ts';
import { renderReportHeader } from '../../../render/scope.ts';
import { actionText, renderFootnotes } from '../../../render/sections.ts';
import type { RewardEffect } from '../compute/effect.ts';
import type { LessonEffect } from '../compute/lesson-effects.ts';
import { MIN_SESSIONS_PER_GROUP, type SelfCorrectionEffect } from '../compute/watchdog.ts';
import type { LessonEffects } from '../lessons.ts';
import type { ObsOverhead, Watchdog } from '../watchdog.ts';

export function noLessonsText(commands: SuggestedCommands): StyledText[] {
  const text = 'No adopted rule, and no log shows a skill or lesson file being loaded. Start by drafting rules.';
  return actionText({ text, command: commands.report('suggest') });
}

const MAX_ROWS = 10;

type EffectStatus = SelfCorrectionEffect['status'];

const STATUS_TEXTS: Record<EffectStatus, StyledText> = {
  hurts: withTone('bad', 'hurts'),
  helps: withTone('good', 'helps'),
  unclear: 'unclear',
  too_early: withTone('faint', 'too early'),
};

/** One row per effect. A row with no matched sessions shows how many sessions were found instead. */
function renderEffectTable(
  page: TerminalPage,
  title: string,
  rows: (RewardEffect & { name: string; status: EffectStatus })[],
  maxRows: number,
): void {
  const columns: Column[] = [
    { title, share: 1 },
    ...['With', 'Without', 'Effect', 'Likely range'].map(rightAlignedColumn),
    {},
  ];
  page.table(
    columns,
    rows
      .slice(0, maxRows)
      .map((row) => [
        row.name,
        ...[row.with, row.without].map((side) => `${row.delta === null ? side.found : side.sessions}`),
        changeText(row.delta, 'score'),
        intervalText(row.interval, 'score'),
        row.delta === null ? withTone('faint', 'no match') : STATUS_TEXTS[row.status],
      ]),
  );
}

function renderOverflowNote(page: TerminalPage, rows: unknown[]): void {
  if (rows.length > MAX_ROWS) page.paragraph(withTone('faint', `${rows.length - MAX_ROWS} more in --json`));
}

export function renderLessonTable(page: TerminalPage, lessons: LessonEffect[], maxRows: number): void {
  const nameOf = ({ kind, name, since }: LessonEffect): string =>
    since === null ? `${kind} ${name}` : `rule ${formatLocalDate(Date.parse(since)).slice(5)} ${name}`;
  renderEffectTable(
    page,
    'Lesson',
    lessons.map((each) => ({ ...each, name: nameOf(each) })),
    maxRows,
  );
}

export function renderLessonEffects(page: TerminalPage, report: LessonEffects, commands: SuggestedCommands): void {
  const { lessons, notes } = report;
  if (
    !renderReportHeader(
      page,
      'Lesson effects',
      report,
      commands.rerun('agent lessons', { reward: commands.choice.reward }),
    )
  )
    return;
  if (lessons.length === 0) page.paragraph(noLessonsText(commands), '');
  else renderLessonTable(page, lessons, MAX_ROWS);
  renderOverflowNote(page, lessons);
  const method =
    'With and Without count sessions. The effect is the reward with the lesson minus the reward without it, among sessions of the same category, project and agent. It does not prove a cause: a skill is loaded for a reason, and other things changed when a rule came in.';
  renderFootnotes(page, [...(lessons.length > 0 ? [method] : []), ...notes]);
}

function agentAndModelText({ agent, model }: SelfCorrectionEffect): string {
  return model === null ? agent : `${agent} ${model}`;
}

function watchdogSummaryText(pairs: SelfCorrectionEffect[]): string {
  const flagged = pairs.filter((pair) => pair.flagged).map(agentAndModelText);
  if (flagged.length > 0)
    return `Flagged: ${flagged.join(', ')}. Sessions with self-correction did worse. Have the agent confirm a fault before it revises, and compare the sessions that follow.`;
  if (pairs.length === 0) return 'No session here changed a file, so there was nothing to correct.';
  return pairs.every(({ status }) => status === 'too_early')
    ? `Too early to tell: a model needs ${MIN_SESSIONS_PER_GROUP} comparable sessions with self-correction, and ${MIN_SESSIONS_PER_GROUP} without.`
    : 'No model did clearly worse when it corrected itself.';
}

function renderOverhead(page: TerminalPage, { nudges, judging, work_tokens }: ObsOverhead): void {
  const shareOfWork = (tokens: number): string =>
    work_tokens ? ` (${percentText(tokens / work_tokens)} of the work's)` : '';
  const { requests, ungraded, input_tokens, output_tokens, requests_without_usage: withoutUsage, seconds } = judging;
  const tokens =
    input_tokens === null
      ? 'tokens not reported'
      : `${withoutUsage > 0 ? 'at least ' : ''}${tokenCountText(input_tokens)} tokens in and ${tokenCountText(output_tokens)} out${shareOfWork(input_tokens + (output_tokens ?? 0))}`;
  page.heading('The cost of obs itself');
  page.paragraph(
    nudges.count === 0
      ? 'Notes to the agent: none given.'
      : `Notes to the agent: ${nudges.count} in ${plural(nudges.sessions, 'session')}, about ${tokenCountText(nudges.estimated_tokens)} tokens of text${shareOfWork(nudges.estimated_tokens)}, not counting the work that they caused.`,
  );
  page.paragraph(
    requests === 0
      ? 'Grading: no requests.'
      : `Grading: ${plural(requests, 'request')}${ungraded > 0 ? ` (${ungraded} gave no grade)` : ''}, ${tokens}, ${durationText(seconds)}.`,
  );
}

export function renderWatchdog(page: TerminalPage, report: Watchdog, commands: SuggestedCommands): void {
  const { pairs, overhead, notes } = report;
  if (
    !renderReportHeader(
      page,
      'Does self-correction help?',
      report,
      commands.rerun('agent watchdog', { reward: commands.choice.reward }),
    )
  )
    return;
  page.paragraph(watchdogSummaryText(pairs), '');
  const [agent, ...others] = new Set(pairs.map((pair) => pair.agent));
  const isOneAgent = others.length === 0;
  const rows = pairs.map((pair) => ({
    ...pair,
    name: isOneAgent ? (pair.model ?? 'not in the log') : agentAndModelText(pair),
  }));
  if (agent) renderEffectTable(page, isOneAgent ? `Model of ${agent}` : 'Agent and model', rows, MAX_ROWS);
  renderOverflowNote(page, pairs);
  renderOverhead(page, overhead);
  const method =
    'With and Without count sessions. The effect is the reward of sessions in which the agent checked and revised its own work unprompted, minus that of comparable sessions. It does not prove a cause: harder work needs more revising.';
  renderFootnotes(page, [method, ...notes]);
}
