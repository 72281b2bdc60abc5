import { distance } from 'fastest-levenshtein';
import { buildAlerts } from '../../../analysis/alerts.ts';
import { distinctSessions, type TaskInSession } from '../../../analysis/distinct-tasks.ts';
import { MIN_TREND_DAYS } from '../../../analysis/lasting-change.ts';
import {
  computeMeasureTotal,
  MEASURES,
  type Measure,
  SPEND_MEASURE,
  undercountsOutput,
} from '../../../analysis/measures.ts';
import type { Unit } from '../../../analysis/units.ts';
import { WASTE_KINDS } from '../../../analysis/waste.ts';
import { UserError } from '../../../base/errors.ts';
import { formatNames } from '../../../base/excerpt.ts';
import { argMax, total } from '../../../base/numbers.ts';
import type { TaskSummary } from '../../../metrics/schema.ts';
import { lacksSomeTokens } from '../../../prices/spend.ts';
import { isSuccess, OUTCOMES, type Outcome } from '../../../tasks/task.ts';
import type { Efficiency } from '../../efficiency/index.ts';
import { ANTIPATTERN_TOTAL_METRIC, createAntipatternMetric } from './antipattern-metric.ts';
import { locateTasksWithOutcome } from './evidence.ts';
import { type GuardMetric, type MetricReading, MIN_RECORDED_SHARE } from './guard-metric.ts';

/** The names that the same figures have in other reports. */
const METRIC_ALIASES = new Map([
  ['avg_fitness', 'fitness'],
  ['overall_fitness', 'fitness'],
  ['session_average_fitness', 'fitness'],
  ['avg_tokens', 'tokens'],
  ['tokens_used', 'tokens'],
  ['avg_wall_time', 'wall_time'],
  ['spend_usd', 'spend.usd'],
]);

const MISSING_TOKENS_REMARK = 'the logs lack some tokens';

function readingWithCoverage(value: number | null, recorded: number, of: number, isSum: boolean): MetricReading {
  if (recorded === of) return { value };
  const remark = recorded === 0 ? 'the logs do not record it' : `only ${recorded} of the ${of} tasks record it`;
  return isSum
    ? { value, remark, isLowerBound: true }
    : { value: recorded < MIN_RECORDED_SHARE * of ? null : value, remark };
}

function createMetricFromMeasure(measure: Measure): GuardMetric {
  const read = (entries: TaskInSession[]): MetricReading => {
    const { value, tasks } = computeMeasureTotal(
      entries.map(({ task }) => task),
      measure,
    );
    if (value === null && tasks > 0) return { value, remark: 'the logs hold no steps' };
    // Leaving out the tasks with no price would let a costly new model pass.
    if (measure === SPEND_MEASURE && tasks < entries.length)
      return { value: null, remark: `only ${tasks} of the ${entries.length} tasks have a full price` };
    if (measure === SPEND_MEASURE && entries.some(({ session }) => lacksSomeTokens(session)))
      return { value, remark: MISSING_TOKENS_REMARK, isLowerBound: true };
    return readingWithCoverage(value, tasks, entries.length, false);
  };
  return { id: measure.id, unit: measure.unit, better: measure.better, measure, read };
}

function createCountMetric(
  id: string,
  better: GuardMetric['better'],
  countOf: (task: TaskSummary) => number | boolean,
): GuardMetric {
  return {
    id,
    unit: 'count',
    better,
    read: (entries) => ({ value: total(entries.map(({ task }) => Number(countOf(task)))) }),
  };
}

function createEfficiencyMetric(
  id: string,
  unit: Unit,
  kind: 'sum' | 'typical',
  pick: (efficiency: Efficiency) => number | null,
): GuardMetric {
  return {
    id,
    unit,
    better: id === 'cache_hit_share' ? 1 : -1,
    read(entries, reports): MetricReading {
      const value = pick(reports.efficiency(entries));
      const recorded = entries.filter(
        ({ task }) => (unit === 'dollars' ? task.cost_usd : task.tokens_used) !== null,
      ).length;
      if (id === 'billed_tokens.output' && entries.some(undercountsOutput))
        return { value, isLowerBound: true, remark: 'some logs undercount output' };
      return readingWithCoverage(value, value === null ? 0 : recorded, entries.length, kind === 'sum');
    },
  };
}

/** An amount that leaves something out can fail a maximum, but never pass one. */
function createSpendMetric(id: string, pick: (efficiency: Efficiency) => number | null): GuardMetric {
  return {
    id,
    unit: 'dollars',
    better: -1,
    read(entries, reports): MetricReading {
      const efficiency = reports.efficiency(entries);
      const [value, { is_lower_bound, unpriced_models }] = [pick(efficiency), efficiency.spend];
      if (!is_lower_bound) return { value };
      const unpriced = Object.keys(unpriced_models);
      const remark = unpriced.length > 0 ? `no price for ${formatNames(unpriced)}` : MISSING_TOKENS_REMARK;
      return { value, remark, isLowerBound: true };
    },
  };
}

const FAILED_STEPS_METRIC: GuardMetric = {
  id: 'failed_tool_calls',
  unit: 'count',
  better: -1,
  read(entries): MetricReading {
    const recorded = entries.filter(({ task }) => !task.unrecorded_statuses).length;
    return readingWithCoverage(
      total(entries.map(({ task }) => task.failed_tool_calls)),
      recorded,
      entries.length,
      true,
    );
  },
};

const DRIFT_ALERTS_METRIC: GuardMetric = {
  id: 'drift_alerts',
  unit: 'count',
  better: null,
  read(entries, reports): MetricReading {
    const { overall, groups } = reports.drift(entries);
    if (overall[0]?.drift.status === 'insufficient_data')
      return { value: null, remark: `drift takes ${MIN_TREND_DAYS} days of work` };
    const alerts = buildAlerts([...overall, ...groups].map(({ drift }) => drift));
    return { value: alerts.length, remark: alerts[0]?.message };
  },
};

function createOutcomeMetric(outcome: Outcome): GuardMetric {
  const better = isSuccess(outcome) ? 1 : -1;
  const count = createCountMetric(`outcomes.${outcome}`, better, (task) => task.outcome === outcome);
  return {
    ...count,
    read: (entries, reports) => ({ ...count.read(entries, reports), places: locateTasksWithOutcome(outcome, entries) }),
  };
}

const GUARD_METRICS: GuardMetric[] = [
  ...MEASURES.map(createMetricFromMeasure),
  {
    id: 'total_sessions',
    unit: 'count',
    better: null,
    read: (entries) => ({ value: distinctSessions(entries).length }),
  },
  createCountMetric('total_tasks', null, () => 1),
  ...(['tool_calls', 'interruptions', 'rejections', 'frustration_count', 'pushback_count'] as const).map((field) =>
    createCountMetric(field, -1, (task) => task[field]),
  ),
  FAILED_STEPS_METRIC,
  createCountMetric('positive_count', 1, (task) => task.positive_count),
  ...OUTCOMES.map(createOutcomeMetric),
  ANTIPATTERN_TOTAL_METRIC,
  ...(['tokens_per_run', 'tokens_per_task', 'tokens_per_step'] as const).flatMap((per) =>
    (['mean', 'median', 'p95', 'total'] as const).map((figure) =>
      createEfficiencyMetric(
        `${per}.${figure}`,
        'tokens',
        figure === 'total' ? 'sum' : 'typical',
        (each) => each[per][figure],
      ),
    ),
  ),
  ...(['input', 'cache_write', 'cache_read', 'output'] as const).map((part) =>
    createEfficiencyMetric(`billed_tokens.${part}`, 'tokens', 'sum', (each) => each.billed_tokens[part]),
  ),
  createEfficiencyMetric('cache_hit_share', 'share', 'typical', (each) => each.cache_hit_share),
  createEfficiencyMetric('cost_usd', 'dollars', 'sum', (each) => each.cost_usd),
  createSpendMetric('spend.usd', (each) => each.spend.usd),
  ...(['resuming', 'waste', ...WASTE_KINDS] as const).flatMap((part) => {
    const isWhole = part === 'resuming' || part === 'waste';
    const of = (each: Efficiency): Record<'tokens' | 'share' | 'usd', number | null> =>
      isWhole ? each[part] : each.waste[part];
    const path = isWhole ? part : `waste.${part}`;
    return [
      createEfficiencyMetric(`${path}.tokens`, 'tokens', 'sum', (each) => of(each).tokens),
      createEfficiencyMetric(`${path}.share`, 'share', 'typical', (each) => of(each).share),
      createSpendMetric(`${path}.usd`, (each) => of(each).usd),
    ];
  }),
  DRIFT_ALERTS_METRIC,
];

export const METRIC_NAMES: readonly string[] = GUARD_METRICS.map(({ id }) => id);

export function unknownNameError(kind: 'metric' | 'rule', name: string, known: string[]): UserError {
  const nearest = argMax(known, (each) => -distance(each, name));
  const hint =
    distance(nearest, name) <= name.length / 2 ? `did you mean "${nearest}"?` : `the ${kind}s are: ${known.join(', ')}`;
  return new UserError(`settings: "guards": unknown ${kind} "${name}"; ${hint}`);
}

/** Finds a metric by name or alias, or throws. `rules` are the antipattern ids, including the user's custom rules. */
export function findGuardMetric(name: string, rules: string[]): GuardMetric {
  const metrics = [...GUARD_METRICS, ...rules.map(createAntipatternMetric)];
  const metric = [METRIC_ALIASES.get(name) ?? name, `antipatterns.${name}`]
    .map((id) => metrics.find((each) => each.id === id))
    .find(Boolean);
  if (metric) return metric;
  throw unknownNameError('metric', name, [...metrics.map(({ id }) => id), ...METRIC_ALIASES.keys(), ...rules]);
}
