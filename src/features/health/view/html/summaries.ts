import type { TaskInSession } from '../../../../analysis/distinct-tasks.ts';
import { countKnown, hasChanges } from '../../../../analysis/shipped.ts';
import { UNKNOWN_VALUE_TEXT } from '../../../../analysis/value-text.ts';
import { capitalise, formatCountOutOf } from '../../../../base/excerpt.ts';
import type { TaskSummary } from '../../../../metrics/schema.ts';
import { componentName, formatDecimal, formatPercentOf, OUTCOME_TEXTS } from '../../../../render/figures.ts';
import type { Tone } from '../../../../render/page.ts';
import { rawText } from '../../../../render/page.ts';
import type { BreakdownBar, HeadlineFigure, ListLink, ReportView } from '../../../../render/page-data.ts';
import { targetComparisonText } from '../../../../render/scorecard.ts';
import { COMPONENTS } from '../../../../scoring/formulas.ts';
import { FATES, type Fate } from '../../../../shipping/evidence.ts';
import { OUTCOMES, type Outcome } from '../../../../tasks/task.ts';
import type { HealthPageData } from '../../filtered-reports.ts';
import type { HealthReport } from '../../report.ts';
import { type CountRow, countRows, countText } from '../counts.ts';
import type { SessionSets } from './session-sets.ts';

const OUTCOME_TONES: Record<Outcome, Tone> = {
  verified: 'good',
  completed: 'faint',
  interrupted: 'faint',
  unverified: 'fair',
  failed: 'bad',
};

const FATE_TONES: Record<Fate, Tone> = { merged: 'good', reverted: 'bad', unmerged: 'fair', unknown: 'faint' };

const REACTIONS: Record<
  keyof HealthReport['tasks_with'],
  { words: string; tone: Tone; count(task: TaskSummary): number }
> = {
  pushback: { words: 'pushed back', tone: 'bad', count: (task) => task.pushback_count },
  frustration: { words: 'were frustrated', tone: 'bad', count: (task) => task.frustration_count },
  interruption: { words: 'interrupted', tone: 'fair', count: (task) => task.interruptions },
  rejection: { words: 'refused a step', tone: 'fair', count: (task) => task.rejections },
  positive: { words: 'praised the work', tone: 'good', count: (task) => task.positive_count },
};

/** Most of these sets are those of the bars. */
const FIGURE_LINKS: Record<CountRow['id'], ListLink> = {
  fitness: { sort: 'fitness' },
  pushback: { show: 'reaction:pushback' },
  failed: { show: 'outcome:failed' },
  unchecked: { show: 'outcome:unverified' },
  steps: { show: 'failed-steps' },
  tokens: { sort: '-tokens' },
  spend: { sort: '-spend' },
  shipped: { show: 'shipped:merged' },
};

export function headlineFigures(
  { counts: { current, previous }, target }: HealthReport,
  sets: SessionSets,
): HeadlineFigure[] {
  const comparison = targetComparisonText(current.avg_fitness, target);
  sets.addWhere('failed-steps', 'Sessions with a tool call that failed', ({ task }) => task.failed_tool_calls > 0);
  return countRows(target).map(({ id, title, count }) => {
    const [value, outOf] = count(current);
    const earlier = previous ? rawText(countText(count(previous))) : UNKNOWN_VALUE_TEXT;
    const before = earlier !== UNKNOWN_VALUE_TEXT && `before: ${earlier}`;
    const detail = [outOf, id === 'fitness' && comparison, before].filter(Boolean).join('\n');
    return { title, value, detail: [detail], link: FIGURE_LINKS[id] };
  });
}

function shareBar(label: string, count: number, of: number, tone: Tone, show: string): BreakdownBar {
  return {
    label: capitalise(label),
    share: count / of,
    value: formatPercentOf(count, of),
    note: formatCountOutOf(count, of),
    tone,
    show,
  };
}

function componentBars({ components, total_tasks: tasks, scorer }: HealthReport, sets: SessionSets): BreakdownBar[] {
  return COMPONENTS.map((component) => {
    const [{ mean, tasks: recorded }, name] = [components[component], componentName(component)];
    const coverage =
      mean === null ? ', not in the logs' : recorded < tasks ? `, ${formatCountOutOf(recorded, tasks)} tasks` : '';
    const title = `Sessions with a task at or below the mean of ${formatDecimal(mean)} for “${name}”`;
    // Rounding must not leave the list empty when all tasks have the same value.
    const limit = (mean ?? 0) + 1e-6;
    return {
      ...{ label: capitalise(name), share: mean ?? 0, value: formatDecimal(mean) },
      note: `weight ${formatDecimal(scorer.weights[component])}${coverage}`,
      show: sets.addWhere(`part:${component}`, title, ({ task }) => (task[component] ?? Number.NaN) <= limit),
    };
  });
}

function shippedBars({ report: { shipped }, shippingOf }: HealthPageData, sets: SessionSets): BreakdownBar[] {
  const all = countKnown(shipped.tasks) + shipped.tasks.unknown;
  return FATES.flatMap((fate) => {
    const fits = (entry: TaskInSession): boolean =>
      hasChanges(entry.task) && (shippingOf(entry)?.fate ?? 'unknown') === fate;
    const title = fate === 'unknown' ? 'Sessions with changes that git does not show' : `Sessions with ${fate} changes`;
    const show = sets.addWhere(`shipped:${fate}`, title, fits);
    return shipped.tasks[fate] === 0 ? [] : shareBar(fate, shipped.tasks[fate], all, FATE_TONES[fate], show);
  });
}

export function buildBreakdownBars(data: HealthPageData, sets: SessionSets): ReportView['breakdowns'] {
  const { outcomes, tasks_with, common_antipatterns: found, total_tasks: tasks } = data.report;
  return {
    components: componentBars(data.report, sets),
    outcomes: OUTCOMES.map((outcome) => {
      const title = `Sessions with a task whose outcome is “${OUTCOME_TEXTS[outcome]}”`;
      const show = sets.addWhere(`outcome:${outcome}`, title, ({ task }) => task.outcome === outcome);
      return shareBar(OUTCOME_TEXTS[outcome], outcomes[outcome], tasks, OUTCOME_TONES[outcome], show);
    }),
    reactions: Object.entries(REACTIONS).map(([id, { words, tone, count }]) => {
      const show = sets.addWhere(`reaction:${id}`, `Sessions in which you ${words}`, ({ task }) => count(task) > 0);
      return shareBar(words, tasks_with[id as keyof typeof REACTIONS], tasks, tone, show);
    }),
    antipatterns: found.map(({ id, title, count, advice }) => ({
      label: title === id ? id : capitalise(title),
      share: count / tasks,
      value: `${formatCountOutOf(count, tasks)} tasks`,
      note: advice,
      tone: 'fair',
      show: sets.addWhere(`habit:${id}`, `Sessions with the habit “${title}”`, ({ task }) =>
        task.antipatterns_detected.includes(id),
      ),
    })),
    shipped: shippedBars(data, sets),
  };
}
