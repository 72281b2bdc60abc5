import { UNKNOWN_VALUE_TEXT } from '../../../../analysis/value-text.ts';
import { capitalise, formatCountOutOf } from '../../../../base/excerpt.ts';
import { componentName, formatDecimal, formatPercentOf, OUTCOME_TEXTS } from '../../../../render/figures.ts';
import type { Tone } from '../../../../render/page.ts';
import { rawText } from '../../../../render/page.ts';
import type { BreakdownBar, HeadlineFigure, ReportView } from '../../../../render/page-data.ts';
import { targetComparisonText } from '../../../../render/scorecard.ts';
import { COMPONENTS } from '../../../../scoring/formulas.ts';
import { OUTCOMES, type Outcome } from '../../../../tasks/task.ts';
import type { HealthReport } from '../../report.ts';
import { countRows, countText } from '../counts.ts';

const OUTCOME_TONES: Record<Outcome, Tone> = {
  verified: 'good',
  completed: 'faint',
  interrupted: 'faint',
  unverified: 'fair',
  failed: 'bad',
};

export function headlineFigures({ counts: { current, previous }, target }: HealthReport): HeadlineFigure[] {
  const comparison = targetComparisonText(current.avg_fitness, target);
  return countRows(target).map(({ title, count }, at) => {
    const [value, outOf] = count(current);
    const earlier = previous ? rawText(countText(count(previous))) : UNKNOWN_VALUE_TEXT;
    const before = earlier !== UNKNOWN_VALUE_TEXT && `before: ${earlier}`;
    return { title, value, detail: [[outOf, at === 0 && comparison, before].filter(Boolean).join('\n')] };
  });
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
    outcomes: OUTCOMES.map((outcome) => shareBar(OUTCOME_TEXTS[outcome], outcomes[outcome], OUTCOME_TONES[outcome])),
    reactions: [
      shareBar('pushed back', tasks_with.pushback, 'bad'),
      shareBar('frustrated', tasks_with.frustration, 'bad'),
      shareBar('interrupted', tasks_with.interruption, 'fair'),
      shareBar('refused a step', tasks_with.rejection, 'fair'),
      shareBar('praised', tasks_with.positive, 'good'),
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
