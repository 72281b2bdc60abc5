import { durationText, tokenCountText, UNKNOWN_VALUE_TEXT } from '../../../../analysis/value-text.ts';
import { capitalise, formatCountOutOf, plural } from '../../../../base/excerpt.ts';
import {
  CHANGE_VERDICT_TEXTS,
  changeText,
  componentName,
  fitnessText,
  formatDecimal,
  formatPercentOf,
  intervalText,
} from '../../../../render/figures.ts';
import type { StyledText, Tone } from '../../../../render/page.ts';
import type { BreakdownBar, HeadlineFigure, ReportView } from '../../../../render/page-data.ts';
import { targetComparisonText } from '../../../../render/scorecard.ts';
import { TREND_STATUS_TEXTS } from '../../../../render/trend.ts';
import { COMPONENTS } from '../../../../scoring/formulas.ts';
import { OUTCOMES, type Outcome } from '../../../../tasks/task.ts';
import type { HealthReport } from '../../report.ts';

const OUTCOME_TONES: Record<Outcome, Tone> = {
  verified: 'good',
  completed: 'faint',
  interrupted: 'faint',
  unverified: 'fair',
  failed: 'bad',
};

function fitnessChangeFigure({ change, window }: HealthReport): HeadlineFigure {
  const title = `Against ${plural(window.days, 'day')} before`;
  if (!change) return { title, value: UNKNOWN_VALUE_TEXT, detail: ['no tasks then'] };
  const interval = change.interval ? `\n95%: ${intervalText(change.interval, 'score')}` : '';
  return {
    title,
    value: changeText(change.difference, 'score'),
    detail: [CHANGE_VERDICT_TEXTS[change.verdict], interval],
  };
}

export function headlineFigures(report: HealthReport): HeadlineFigure[] {
  const { avg_fitness, target, total_tasks: tasks, health_trend: trend, tasks_with, tokens, seconds } = report;
  const since = trend.reaches_back_to ? ` since ${trend.reaches_back_to}` : '';
  const baselineDetail = (baseline: number | null, format: typeof durationText): StyledText[] => [
    baseline === null ? 'not in the logs' : `baseline ${format(baseline)}`,
  ];
  return [
    { title: 'Fitness', value: fitnessText(avg_fitness, target), detail: [targetComparisonText(avg_fitness, target)] },
    { title: 'Trend', value: TREND_STATUS_TEXTS[trend.status], detail: [`over ${plural(trend.n, 'session')}${since}`] },
    fitnessChangeFigure(report),
    {
      title: 'Pushback',
      value: formatPercentOf(tasks_with.pushback, tasks),
      detail: [`${formatCountOutOf(tasks_with.pushback, tasks)} tasks`],
    },
    {
      title: 'Tokens per task',
      value: tokenCountText(tokens.mean),
      detail: baselineDetail(tokens.mean_baseline, tokenCountText),
    },
    {
      title: 'Time per task',
      value: durationText(seconds.mean),
      detail: baselineDetail(seconds.mean_baseline, durationText),
    },
  ];
}

export function buildBreakdownBars(report: HealthReport): ReportView['breakdowns'] {
  const { components, outcomes, tasks_with, common_antipatterns: found, total_tasks: tasks, scorer } = report;
  const shareBar = (label: string, count: number, tone: Tone): BreakdownBar => ({
    label: capitalise(label),
    share: count / tasks,
    value: formatPercentOf(count, tasks),
    note: formatCountOutOf(count, tasks),
    tone,
  });
  return {
    components: COMPONENTS.map((component) => {
      const { mean, tasks: recorded } = components[component];
      const coverage =
        mean === null ? ', not in the logs' : recorded < tasks ? `, ${formatCountOutOf(recorded, tasks)} tasks` : '';
      const note = `weight ${formatDecimal(scorer.weights[component])}${coverage}`;
      return { label: capitalise(componentName(component)), share: mean ?? 0, value: formatDecimal(mean), note };
    }),
    outcomes: OUTCOMES.map((outcome) => shareBar(outcome, outcomes[outcome], OUTCOME_TONES[outcome])),
    reactions: [
      shareBar('pushback', tasks_with.pushback, 'bad'),
      shareBar('frustration', tasks_with.frustration, 'bad'),
      shareBar('interruption', tasks_with.interruption, 'fair'),
      shareBar('rejection', tasks_with.rejection, 'fair'),
      shareBar('praise', tasks_with.positive, 'good'),
    ],
    antipatterns: found.map(({ id, title, count, advice }) => ({
      label: title === id ? id : capitalise(title),
      share: count / tasks,
      value: `${formatCountOutOf(count, tasks)} tasks`,
      note: advice,
      tone: 'fair',
    })),
  };
}
