import type { TaskInSession } from '../analysis/distinct-tasks.ts';
import { logPath } from '../analysis/waste.ts';
import { ANTIPATTERNS } from '../antipatterns/registry.ts';
import { plural } from '../base/excerpt.ts';
import { asObject, asObjects, isSameJson } from '../base/json.ts';
import type { Scorer } from '../metrics/schema.ts';
import type { Gauge, Reading, Reports } from './gauge.ts';

/** How a scorer applied a rule, or null if it did not look for it. Rewording the advice changes no finding. */
function settingOf({ rules, profile, version }: Scorer, id: string): object | null {
  const setting = asObject(rules.antipatterns)[id] ?? true;
  const custom = asObjects(rules.custom_rules).find((rule) => rule.id === id);
  const builtin = ANTIPATTERNS.find((rule) => rule.id === id);
  const isOn =
    setting !== false &&
    (custom !== undefined ||
      (builtin && version >= (builtin.sinceVersion ?? 0) && (profile === 'calibrated' || builtin.literal)));
  return isOn ? [setting, { ...custom, advice: null }] : null;
}

/** The number of tasks in which a rule was found, as the health report counts it. */
export function antipatternGauge(id: string): Gauge {
  const read = (entries: TaskInSession[], { scorer }: Reports): Reading => {
    const wanted = settingOf(scorer, id);
    if (wanted === null) return { value: null, remark: 'the rule is switched off, so nothing looked for it' };
    const examined = entries.filter(({ session }) => isSameJson(settingOf(session.scorer, id), wanted));
    const places = examined.flatMap(({ task, session }) => {
      const finding = task.findings.find((each) => each.id === id);
      if (!finding) return [];
      const { log, lines, message } = finding;
      return {
        session_id: session.session_id,
        source: logPath(session.source, log),
        line: lines[0] ?? task.line,
        message,
      };
    });
    const unexamined = entries.length - examined.length;
    return {
      value: examined.length === 0 ? null : places.length,
      places,
      ...(unexamined > 0 && {
        isLowerBound: true,
        remark: `${plural(unexamined, 'task')} scored without this rule as it is now`,
      }),
    };
  };
  return { id: `antipatterns.${id}`, unit: 'count', better: -1, read };
}
