import type { Selection } from '../analysis/selection.ts';
import { ceilingOf, SCALES } from '../analysis/units.ts';
import { localDate, startOfDay } from '../analysis/window.ts';
import type { RuleSettings } from '../antipatterns/detect.ts';
import { ANTIPATTERNS } from '../antipatterns/registry.ts';
import { UserError } from '../base/errors.ts';
import type { Guard } from '../config/check-schema.ts';
import { judgeAdaptive } from './adaptive-limit.ts';
import { antipatternGauge } from './antipattern-gauge.ts';
import { lastSessions } from './evidence.ts';
import type { Reports } from './gauge.ts';
import { gaugeNamed, unknownName } from './gauges.ts';
import { judgeEach, judgeWhole } from './static-limit.ts';
import { boundText, type Judged, type Verdict } from './verdict.ts';

const ADAPTIVE_SESSIONS = 5;
/** Nobody means a cost to rise by 500%, so such a number is a percentage. */
const WIDEST_COST_TOLERANCE = 5;

function startOf({ since }: Guard): number {
  if (since === undefined) return Number.NEGATIVE_INFINITY;
  return since.includes('T') ? Date.parse(since) : startOfDay(since, '"since"');
}

export type GuardJudge = (selection: Selection, reports: Reports) => Verdict[];

/** Checks a guard against the metrics and rules there are, so that a mistake stops the run before anything is judged. */
export function guardJudge(guard: Guard, { custom_rules }: RuleSettings): GuardJudge {
  const rules = [...ANTIPATTERNS, ...custom_rules];
  const ids = rules.map(({ id }) => id);
  const adopted = rules.find(({ id }) => id === guard.rule);
  if (guard.rule !== undefined && !adopted) throw unknownName('rule', guard.rule, ids);
  const gauge = adopted ? antipatternGauge(adopted.id) : gaugeNamed(guard.metric ?? '', ids);
  const { better } = gauge;
  if (guard.source === 'adaptive' && better === null)
    throw new UserError(`settings: "guards": "${guard.metric}" cannot have an adaptive limit; give "min" or "max"`);
  const outOfRange = [guard.min, guard.max].find((limit = 0) => limit < 0 || limit > ceilingOf(gauge.unit));
  if (outOfRange !== undefined)
    throw new UserError(
      `settings: "guards": "${guard.metric ?? guard.rule}" can never be ${outOfRange}; scores and rates run from 0 to 1`,
    );
  const widest = SCALES[gauge.unit].isLog ? WIDEST_COST_TOLERANCE : ceilingOf(gauge.unit);
  if ((guard.tolerance ?? 0) >= widest)
    throw new UserError(
      `settings: "guards": a "tolerance" of ${guard.tolerance} would let any "${guard.metric}" pass; 0.05 is five points, or 5% of a cost`,
    );
  const since = startOf(guard);

  const findings = (selection: Selection, reports: Reports): (Judged & { rule: string })[] => {
    const last = guard.last ?? (guard.source === 'adaptive' ? ADAPTIVE_SESSIONS : undefined);
    const judged = lastSessions(
      selection.current.filter(({ time }) => time >= since),
      last,
    );
    if (adopted) {
      const whole = judgeWhole(gauge, judged, 'max', guard.max ?? 0, reports);
      // A rule that was adopted a moment ago has not been broken.
      const isNew = judged.length === 0 && selection.current.length > 0 && since <= Date.now();
      const finding: Judged = isNew ? { ...whole, status: 'passed', actual: 0, evidence: 'no task since' } : whole;
      const adoption = `adopted${guard.since ? ` on ${localDate(since)}` : ''}: "${adopted.advice}"`;
      return [
        { ...finding, rule: `tasks that break the rule ${adopted.id}`, evidence: `${finding.evidence}; ${adoption}` },
      ];
    }
    if (guard.source === 'adaptive' && better !== null)
      return [
        {
          rule: `${guard.metric} holds its recent level`,
          ...judgeAdaptive(guard, gauge, better, judged, selection, reports),
        },
      ];
    return (['min', 'max'] as const).flatMap((bound) => {
      const limit = guard[bound];
      if (limit === undefined) return [];
      const rule = `${guard.metric} ${boundText(bound)} ${limit}${guard.each_session ? ' in each session' : ''}`;
      return { rule, ...(guard.each_session ? judgeEach : judgeWhole)(gauge, judged, bound, limit, reports) };
    });
  };
  return (selection, reports) =>
    findings(selection, reports).map((finding) => ({
      name: guard.name ?? finding.rule,
      level: guard.level,
      source: guard.source,
      ...finding,
    }));
}
