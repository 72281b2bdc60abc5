import type { Selection } from '../../../analysis/selection.ts';
import { maxValueOf, SCALES } from '../../../analysis/units.ts';
import { localDate, startOfDay } from '../../../analysis/window.ts';
import type { RuleSettings } from '../../../antipatterns/detect.ts';
import { ANTIPATTERNS } from '../../../antipatterns/registry.ts';
import { UserError } from '../../../base/errors.ts';
import type { Guard } from '../../../config/check-schema.ts';
import { judgeAdaptive } from './adaptive-limit.ts';
import { antipatternMetric } from './antipattern-metric.ts';
import { lastSessions } from './evidence.ts';
import type { LazyReports } from './guard-metric.ts';
import { findGuardMetric, unknownNameError } from './guard-metrics.ts';
import { judgeAllSessions, judgeEachSession } from './static-limit.ts';
import { boundText, type Verdict, type VerdictResult } from './verdict.ts';

const ADAPTIVE_SESSIONS = 5;
/** Nobody intends to allow a 500% rise in cost, so a tolerance this high was meant as a percentage. */
const MAX_COST_TOLERANCE = 5;

function startOf({ since }: Guard): number {
  if (since === undefined) return Number.NEGATIVE_INFINITY;
  return since.includes('T') ? Date.parse(since) : startOfDay(since, '"since"');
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
  const metric = adopted ? antipatternMetric(adopted.id) : findGuardMetric(guard.metric ?? '', ids);
  const { better } = metric;
  if (guard.source === 'adaptive' && better === null)
    throw new UserError(`settings: "guards": "${guard.metric}" cannot have an adaptive limit; give "min" or "max"`);
  const outOfRange = [guard.min, guard.max].find((limit = 0) => limit < 0 || limit > maxValueOf(metric.unit));
  if (outOfRange !== undefined)
    throw new UserError(
      `settings: "guards": "${guard.metric ?? guard.rule}" can never be ${outOfRange}; scores and rates run from 0 to 1`,
    );
  const maxTolerance = SCALES[metric.unit].isLog ? MAX_COST_TOLERANCE : maxValueOf(metric.unit);
  if ((guard.tolerance ?? 0) >= maxTolerance)
    throw new UserError(
      `settings: "guards": a "tolerance" of ${guard.tolerance} would let any "${guard.metric}" pass; 0.05 is five points, or 5% of a cost`,
    );
  const since = startOf(guard);

  const judge = (selection: Selection, reports: LazyReports): (VerdictResult & { rule: string })[] => {
    const last = guard.last ?? (guard.source === 'adaptive' ? ADAPTIVE_SESSIONS : undefined);
    const judged = lastSessions(
      selection.current.filter(({ time }) => time >= since),
      last,
    );
    if (adopted) {
      const whole = judgeAllSessions(metric, judged, 'max', guard.max ?? 0, reports);
      // A newly adopted rule passes if no task has run since.
      const isNew = judged.length === 0 && selection.current.length > 0 && since <= Date.now();
      const result: VerdictResult = isNew
        ? { ...whole, status: 'passed', actual: 0, evidence: 'no task since' }
        : whole;
      const adoption = `adopted${guard.since ? ` on ${localDate(since)}` : ''}: "${adopted.advice}"`;
      return [
        { ...result, rule: `tasks that break the rule ${adopted.id}`, evidence: `${result.evidence}; ${adoption}` },
      ];
    }
    if (guard.source === 'adaptive' && better !== null)
      return [
        {
          rule: `${guard.metric} holds its recent level`,
          ...judgeAdaptive(guard, metric, better, judged, selection, reports),
        },
      ];
    return (['min', 'max'] as const).flatMap((bound) => {
      const limit = guard[bound];
      if (limit === undefined) return [];
      const rule = `${guard.metric} ${boundText(bound)} ${limit}${guard.each_session ? ' in each session' : ''}`;
      return {
        rule,
        ...(guard.each_session ? judgeEachSession : judgeAllSessions)(metric, judged, bound, limit, reports),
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
