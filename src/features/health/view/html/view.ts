import { STEPS_ONLY_NOTE } from '../../../../analysis/notes.ts';
import type { SessionRow } from '../../../../analysis/row-schema.ts';
import { localDate } from '../../../../analysis/window.ts';
import { excerpt, plural } from '../../../../base/excerpt.ts';
import { recordBlocks } from '../../../../render/blocks.ts';
import { type Folders, fitnessText, fitnessTone, localTime, shortId } from '../../../../render/figures.ts';
import type { PatternListItem, ReportView, SessionListItem } from '../../../../render/page-data.ts';
import { groupTrends } from '../../../../render/trend.ts';
import { dayOf, stateText } from '../../../failures/view.ts';
import type { HealthView } from '../../filtered-reports.ts';
import { GROUP_COLUMNS, groupRow, renderCosts, renderPeriods, renderRecent } from '../text.ts';
import { driftChart, trendChart } from './charts.ts';
import { breakdowns, headlineFigures } from './summaries.ts';

const INTENT_LENGTH = 160;
const QUOTE_LENGTH = 220;

function sessionListItem(row: SessionRow, target: number): SessionListItem {
  const { id, project, agent, model, tasks, session_average_fitness: fitness } = row;
  return {
    id,
    name: shortId(row.session_id),
    started: localTime(row.started_at),
    time: Date.parse(row.started_at),
    intent: excerpt(row.user_intent, INTENT_LENGTH),
    project,
    agent,
    model,
    tasks,
    fitness,
    tone: fitnessTone(fitness, target),
    pushback: row.pushback_count,
    tokens: row.tokens_used,
    seconds: row.wall_time,
  };
}

function patternListItems({ report, quotes }: HealthView): PatternListItem[] {
  return report.failure_patterns.map(({ id, title, state, count, count_here, sessions, last_seen, evidence }) => {
    const facts = [
      `${plural(count, 'task')} in ${plural(sessions, 'session')}`,
      count_here < count && `${count_here} in this window`,
      last_seen && `last ${dayOf(last_seen)}`,
      evidence,
    ];
    const quote = excerpt(quotes.get(id) ?? '', QUOTE_LENGTH);
    return { id, title, state: stateText(state), detail: facts.filter(Boolean).join(' · '), quote };
  });
}

/** Paths can be private, so the page shows only the number of unreadable files. */
function notesOf({ report: { notes, errors }, overall }: HealthView): string[] {
  return [
    ...(errors.length > 0 ? [`Left out ${plural(errors.length, 'file')} that could not be read.`] : []),
    ...notes,
    ...(overall.some(({ drift }) => drift.steps_only) ? [STEPS_ONLY_NOTE] : []),
  ];
}

/** `view` must contain at least one task. */
export function buildReportView(view: HealthView, folders: Folders): ReportView {
  const { report, overall, changes, sessions, rowOf } = view;
  const { target } = report;
  const { tested, untested } = groupTrends(report.drift.filter(({ is_all_work }) => !is_all_work));
  return {
    alerts: report.alerts.map(({ message }) => message),
    figures: headlineFigures(report),
    recommendations: report.recommendations,
    worth_reading: report.worth_reading.map((pointer) => ({
      session: rowOf(pointer),
      number: pointer.task,
      fitness: fitnessText(pointer.overall_fitness, target),
      intent: excerpt(pointer.user_intent, INTENT_LENGTH) || `Session ${shortId(pointer.session_id)}`,
      problems: pointer.problems.join(', '),
    })),
    trend: trendChart(report, changes),
    drift: overall.map((series) => driftChart(series, changes)),
    changes: changes.map(({ what, time, description }) => ({ what, date: localDate(time), description })),
    groups: {
      columns: GROUP_COLUMNS,
      rows: tested.map(([each]) => ({ filters: { [each.by]: each.group }, cells: groupRow(each, target) })),
      untested,
    },
    periods: recordBlocks((writer) => renderPeriods(writer, report), folders),
    costs: recordBlocks((writer) => {
      renderRecent(writer, report);
      renderCosts(writer, report);
    }, folders),
    breakdowns: breakdowns(report),
    patterns: patternListItems(view),
    sessions: sessions.map((row) => sessionListItem(row, target)),
    notes: notesOf(view),
  };
}
