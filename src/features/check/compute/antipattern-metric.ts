import type { TaskInSession } from '../../../analysis/distinct-tasks.ts';
import { explainLogGaps } from '../../../analysis/gaps.ts';
import { resolveLogPath } from '../../../analysis/waste.ts';
import { ANTIPATTERNS } from '../../../antipatterns/registry.ts';
import { plural } from '../../../base/excerpt.ts';
import { asObject, asObjects, isSameJson } from '../../../base/json.ts';
import { total } from '../../../base/numbers.ts';
import type { Scorer } from '../../../metrics/schema.ts';
import { describeUnparsedCause } from '../../../session/unparsed.ts';
import type { GuardMetric, LazyReports, MetricReading } from './guard-metric.ts';
import type { EvidenceLocation } from './verdict.ts';

/**
 * The scorer's settings for a rule, or null if the rule was not applied. Ignores the advice, which does not affect
 * findings.
 */
function activeRuleSettings({ rules, profile, version }: Scorer, id: string): object | null {
  const setting = asObject(rules.antipatterns)[id] ?? true;
  const custom = asObjects(rules.custom_rules).find((rule) => rule.id === id);
  const builtin = ANTIPATTERNS.find((rule) => rule.id === id);
  const isOn =
    setting !== false &&
    (custom !== undefined ||
      (builtin && version >= (builtin.sinceVersion ?? 0) && (profile === 'calibrated' || builtin.detectAsPublished)));
  return isOn ? [setting, { ...custom, advice: null }] : null;
}

/**
 * The task's stored breaches from an earlier scoring with this custom rule. Null if it was never scored with the rule.
 */
function findEarlierCustomRuleBreaches(
  { session, task }: TaskInSession,
  id: string,
  { rules }: Scorer,
): EvidenceLocation[] | null {
  const wanted = { ...asObjects(rules.custom_rules).find((rule) => rule.id === id), advice: undefined };
  const { session_id, source, earlier_rules = [] } = session;
  const earlier = earlier_rules.find(({ rule }) => isSameJson(rule, wanted));
  if (!earlier) return null;
  return earlier.breaches
    .filter((each) => each.task === task.id)
    .map(({ line, log, message }) => ({ session_id, source: resolveLogPath(source, log), line, message }));
}

/**
 * The unparsed commands that could hide a finding of this custom rule, or of a built-in rule if `customRule` is null.
 */
function findUnparsedCommandLocations(entries: TaskInSession[], customRule: string | null): EvidenceLocation[] {
  return entries.flatMap(({ task, session }) =>
    (task.unparsed_commands ?? [])
      .filter(({ custom_rules }) => customRule === null || custom_rules.includes(customRule))
      .map(({ cause, line, log }) => ({
        session_id: session.session_id,
        source: resolveLogPath(session.source, log),
        line,
        message: `this command ${describeUnparsedCause(cause)}`,
      })),
  );
}

/** Each task with an unparsed command, or with a part missing from its log, could hide a finding. */
function findGapsHidingFindings(
  entries: TaskInSession[],
  customRule: string | null,
): Pick<MetricReading, 'gaps' | 'hidden' | 'remark'> {
  const byTask = entries.map((entry) => [
    ...findUnparsedCommandLocations([entry], customRule),
    ...explainLogGaps([entry]).map(({ source, line, why }) => ({
      session_id: entry.session.session_id,
      source,
      line,
      message: why,
    })),
  ]);
  const hidden = byTask.filter((places) => places.length > 0).length;
  return hidden === 0
    ? {}
    : { gaps: byTask.flat(), hidden, remark: `${plural(hidden, 'task')} could not be read in full` };
}

/** The number of distinct antipatterns in each task, summed over the tasks. */
export const ANTIPATTERN_TOTAL_METRIC: GuardMetric = {
  id: 'antipatterns',
  unit: 'count',
  better: -1,
  read(entries: TaskInSession[]): MetricReading {
    const value = total(entries.map(({ task }) => task.antipatterns_detected.length));
    return { value, ...findGapsHidingFindings(entries, null) };
  },
};

/** The number of tasks in which a rule was found, as the health report counts it. */
export function createAntipatternMetric(id: string): GuardMetric {
  const read = (entries: TaskInSession[], { scorer }: LazyReports): MetricReading => {
    const wanted = activeRuleSettings(scorer, id);
    if (wanted === null) return { value: null, remark: 'the rule is switched off, so nothing looked for it' };
    const isExamined = ({ session }: TaskInSession): boolean =>
      isSameJson(activeRuleSettings(session.scorer, id), wanted);
    const examined = entries.filter(isExamined);
    const places: EvidenceLocation[] = examined.flatMap(({ task, session }) => {
      const finding = task.findings.find((each) => each.id === id);
      if (!finding) return [];
      const { log, lines, message } = finding;
      return {
        session_id: session.session_id,
        source: resolveLogPath(session.source, log),
        line: lines[0] ?? task.line,
        message,
      };
    });
    const earlier = entries
      .filter((entry) => !isExamined(entry))
      .map((entry) => findEarlierCustomRuleBreaches(entry, id, scorer))
      .filter((breaches) => breaches !== null);
    places.push(...earlier.flat());
    const unexamined = entries.length - examined.length - earlier.length;
    const unseen = findGapsHidingFindings(
      examined.filter(({ task }) => !task.findings.some((each) => each.id === id)),
      ANTIPATTERNS.some((rule) => rule.id === id) ? null : id,
    );
    const remarks = [
      unexamined > 0 && `${plural(unexamined, 'task')} scored without this rule as it is now`,
      unseen.remark,
    ].filter(Boolean);
    return {
      value: unexamined === entries.length ? null : places.length,
      places,
      ...unseen,
      isLowerBound: unexamined > 0,
      remark: remarks.join('; '),
    };
  };
  return { id: `antipatterns.${id}`, unit: 'count', better: -1, read };
}
