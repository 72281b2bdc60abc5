import type { Selection } from '../../../analysis/selection.ts';
import { maxValueForUnit, UNIT_SCALES } from '../../../analysis/units.ts';
import { formatLocalDate, parseDayStart } from '../../../analysis/window.ts';
import type { RuleSettings } from '../../../antipatterns/detect.ts';
import { ANTIPATTERNS } from '../../../antipatterns/registry.ts';
import { UserError } from '../../../base/errors.ts';
import type { Guard } from '../../../config/check-schema.ts';
import { judgeAdaptiveGuard } from './adaptive-limit.ts';
import { createAntipatternMetric } from './antipattern-metric.ts';
import { tasksOfLastSessions } from './evidence.ts';
import type { LazyReports } from './guard-metric.ts';
import { findGuardMetric, unknownNameError } from './guard-metrics.ts';
import { judgeEachSession, judgeSessionsTogether } from './static-limit.ts';
import { limitDirectionText, type Verdict, type VerdictResult } from './verdict.ts';

const DEFAULT_ADAPTIVE_LAST_SESSIONS = 5;
/** Nobody intends to allow a 500% rise in cost, so a tolerance this high was meant as a percentage. */
const MAX_COST_TOLERANCE = 5;

function guardStartTime({ since }: Guard): number {
  if (since === undefined) return Number.NEGATIVE_INFINITY;
  return since.includes('T') ? Date.parse(since) : parseDayStart(since, '"since"');
}

export type GuardJudge = (selection: Selection, reports: LazyReports) => Verdict[];

/**
 * Validates the guard against the known metrics and rules first, so that a mistake stops the run before anything is
 * judged.
 */
export function compileGuard(guard: Guard, { custom_rules }: RuleSettings): GuardJudge {
  const rules = [...ANTIPATTERNS, ...custom_rules];
  const ids = rules.map(({ id }) => id);
  const adopted = rules.find(({ id }) => id === guard.rule);
  if (guard.rule !== undefined && !adopted) throw unknownNameError('rule', guard.rule, ids);
  const metric = adopted ? createAntipatternMetric(adopted.id) : findGuardMetric(guard.metric ?? '', ids);
  const { better } = metric;
  if (guard.source === 'adaptive' && better === null)
    throw new UserError(`settings: "guards": "${guard.metric}" cannot have an adaptive limit; give "min" or "max"`);
  const outOfRange = [guard.min, guard.max].find((limit = 0) => limit < 0 || limit > maxValueForUnit(metric.unit));
  if (outOfRange !== undefined)
    throw new UserError(
      `settings: "guards": "${guard.metric ?? guard.rule}" can never be ${outOfRange}; scores and rates run from 0 to 1`,
    );
  const maxTolerance = UNIT_SCALES[metric.unit].isLog ? MAX_COST_TOLERANCE : maxValueForUnit(metric.unit);
  if ((guard.tolerance ?? 0) >= maxTolerance)
    throw new UserError(
      `settings: "guards": a "tolerance" of ${guard.tolerance} would let any "${guard.metric}" pass; 0.05 is five points, or 5% of a cost`,
    );
  const since = guardStartTime(guard);

  const judge = (selection: Selection, reports: LazyReports): (VerdictResult & { rule: string })[] => {
    const last = guard.last ?? (guard.source === 'adaptive' ? DEFAULT_ADAPTIVE_LAST_SESSIONS : undefined);
    const judged = tasksOfLastSessions(
      selection.current.filter(({ time }) => time >= since),
      last,
    );
    if (adopted) {
      const whole = judgeSessionsTogether(metric, judged, 'max', guard.max ?? 0, reports);
      // A newly adopted rule passes if no task has run since.
      const isNew = judged.length === 0 && selection.current.length > 0 && since <= Date.now();
      const result: VerdictResult = isNew
        ? { ...whole, status: 'passed', actual: 0, evidence: 'no task since' }
        : whole;
      const adoption = `adopted${guard.since ? ` on ${formatLocalDate(since)}` : ''}: "${adopted.advice}"`;
      return [
        { ...result, rule: `tasks that break the rule ${adopted.id}`, evidence: `${result.evidence}; ${adoption}` },
      ];
    }
    if (guard.source === 'adaptive' && better !== null)
      return [
        {
          rule: `${guard.metric} holds its recent level`,
          ...judgeAdaptiveGuard(guard, metric, better, judged, selection, reports),
        },
      ];
    return (['min', 'max'] as const).flatMap((bound) => {
      const limit = guard[bound];
      if (limit === undefined) return [];
      const rule = `${guard.metric} ${limitDirectionText(bound)} ${limit}${guard.each_session ? ' in each session' : ''}`;
      return {
        rule,
        ...(guard.each_session ? judgeEachSession : judgeSessionsTogether)(metric, judged, bound, limit, reports),
      };
    });
  };
  return (selection, reports) =>
    judge(selection, reports).map((result) => ({
      name: guard.name ?? result.rule,
      level: guard.level,
      source: guard.source,
      ...result,
    }));
}
