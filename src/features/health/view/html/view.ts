import { STEP_TOKENS_ONLY_NOTE } from '../../../../analysis/notes.ts';
import type { SessionRow } from '../../../../analysis/row-schema.ts';
import { spendText } from '../../../../analysis/value-text.ts';
import { formatLocalDate } from '../../../../analysis/window.ts';
import { excerpt, plural } from '../../../../base/excerpt.ts';
import { captureAsBlocks } from '../../../../render/blocks.ts';
import { type CwdAndHome, fitnessText, fitnessTone, formatLocalDateTime, shortId } from '../../../../render/figures.ts';
import type { PatternListItem, ReportView, SessionListItem } from '../../../../render/page-data.ts';
import { actionText } from '../../../../render/sections.ts';
import { GROUP_TREND_NOTE, splitTrendsByGroup, verdictText } from '../../../../render/trend.ts';
import { formatDateOrUnknown, patternStateText } from '../../../failures/view.ts';
import type { HealthPageData } from '../../filtered-reports.ts';
import { describeOtherAlerts } from '../alerts.ts';
import { renderCosts, renderRecentFigures } from '../details.ts';
import { renderGroupTable } from '../group-table.ts';
import { GROUP_DRIFT_COLUMNS, groupDriftRow } from '../groups.ts';
import { renderPeriods } from '../periods.ts';
import { spendAndShippedNote } from '../spend-and-shipped.ts';
import { buildDriftChart, buildFitnessChart } from './charts.ts';
import { buildBreakdownBars, headlineFigures } from './summaries.ts';

const MAX_INTENT_LENGTH = 160;
const MAX_QUOTE_LENGTH = 220;

function sessionListItem(row: SessionRow, target: number): SessionListItem {
  const { id, project, agent, model, tasks, session_average_fitness: fitness } = row;
  return {
    id,
    name: shortId(row.session_id),
    started: formatLocalDateTime(row.started_at),
    time: Date.parse(row.started_at),
    intent: excerpt(row.user_intent, MAX_INTENT_LENGTH),
    project,
    agent,
    model,
    tasks,
    fitness,
    tone: fitnessTone(fitness, target),
    pushback: row.pushback_count,
    tokens: row.tokens_used,
    spend: row.spend_usd,
    spendText: spendText({
      usd: row.spend_usd,
      is_lower_bound: row.spend_is_lower_bound,
      estimated_usd: row.spend_estimated_usd,
    }),
    seconds: row.wall_time,
  };
}

function patternListItems({ report, quotes }: HealthPageData): PatternListItem[] {
  return report.failure_patterns.map(({ id, title, state, count, count_here, sessions, last_seen, evidence }) => {
    const facts = [
      `${plural(count, 'task')} in ${plural(sessions, 'session')}`,
      count_here < count && `${count_here} in this window`,
      last_seen && `last ${formatDateOrUnknown(last_seen)}`,
      evidence,
    ];
    const quote = excerpt(quotes.get(id) ?? '', MAX_QUOTE_LENGTH);
    return { id, title, state: patternStateText(state), detail: facts.filter(Boolean).join(' · '), quote };
  });
}

/** The page's footnotes. Paths can be private, so it shows only the number of unreadable files. */
function buildPageNotes({ report: { notes, errors }, overall }: HealthPageData): string[] {
  return [
    ...(errors.length > 0 ? [`Left out ${plural(errors.length, 'file')} that could not be read.`] : []),
    ...notes,
    ...(overall.some(({ drift }) => drift.steps_only) ? [STEP_TOKENS_ONLY_NOTE] : []),
  ];
}

/** Builds all that the page shows for one choice of filters. `view` must contain at least one task. */
export function buildReportView(view: HealthPageData, folders: CwdAndHome): ReportView {
  const { report, overall, changes, sessions, rowOf } = view;
  const { target } = report;
  const listCommand = view.commands.report('failures list');
  const { tested, untested } = splitTrendsByGroup(report.drift.filter(({ is_all_work }) => !is_all_work));
  return {
    verdict: { status: report.verdict.status, text: verdictText(report.verdict) },
    alerts: describeOtherAlerts(report),
    figures: headlineFigures(report),
    actions: report.actions.map(actionText),
    worth_reading: report.worth_reading.map((pointer) => ({
      session: rowOf(pointer),
      number: pointer.task,
      fitness: fitnessText(pointer.overall_fitness, target),
      intent: excerpt(pointer.user_intent, MAX_INTENT_LENGTH) || `Session ${shortId(pointer.session_id)}`,
      problems: pointer.problems.join(', '),
    })),
    trend: buildFitnessChart(report, changes),
    drift: overall.map((series) => buildDriftChart(series, changes)),
    changes: changes.map(({ what, time, description }) => ({ what, date: formatLocalDate(time), description })),
    groups: {
      columns: GROUP_DRIFT_COLUMNS,
      rows: tested.map(([each]) => ({ filters: { [each.by]: each.group }, cells: groupDriftRow(each, target) })),
      notes: [...(tested.length > 0 ? [GROUP_TREND_NOTE] : []), ...(untested ? [untested] : [])],
    },
    periods: captureAsBlocks((writer) => renderPeriods(writer, report), folders),
    costs: captureAsBlocks((writer) => {
      renderRecentFigures(writer, report);
      renderCosts(writer, report);
    }, folders),
    groupTable: captureAsBlocks((writer) => renderGroupTable(writer, report), folders),
    figureNote: spendAndShippedNote(report),
    breakdowns: buildBreakdownBars(report),
    patterns: patternListItems(view),
    patternHint:
      listCommand === null ? [] : actionText({ text: 'To list them with their evidence', command: listCommand }),
    sessions: sessions.map((row) => sessionListItem(row, target)),
    notes: buildPageNotes(view),
  };
}
