import { capitalise } from '../base/excerpt.ts';
import { clamp } from '../base/numbers.ts';
import type { GroupTrend } from './drift.ts';
import type { Trend } from './trend.ts';
import { maxValueForUnit } from './units.ts';
import { valueText } from './value-text.ts';

export interface Alert
  extends Pick<GroupTrend, 'by' | 'group' | 'metric' | 'shape' | 'step' | 'changed' | 'explained_by_project_mix'> {
  message: string;
}

/** Describes how an improving or degrading trend has changed. */
export function describeTrendChange({ step, shape, fitted, unit, n }: Trend): string {
  // The fitted line can go outside the valid range of a score or a share.
  const [start = 0, end = 0] = step
    ? [step.before, step.after]
    : (fitted ?? []).map((value) => clamp(value, 0, maxValueForUnit(unit)));
  const move = `${end < start ? 'fell' : 'rose'} from ${valueText(start, unit)} to ${valueText(end, unit)}`;
  if (!step) return `${move}, little by little over ${n} sessions`;
  const position = `${step.date} (session ${step.session} of ${n})`;
  return shape === 'step'
    ? `${move} in a step on ${position}`
    : `${move}, in a step around ${position} or little by little`;
}

export function describeTrendCauses({ changed, explained_by_project_mix }: Trend): string {
  const listed = (some: Trend['changed']): string => some.map(({ description }) => description).join('; ');
  if (!explained_by_project_mix)
    return changed.length > 0
      ? `Changed at that time: ${listed(changed)}.`
      : 'No change of model, agent version, rules file or projects was found at that time.';
  const mix = listed(changed.filter(({ what }) => what === 'project'));
  const rest = listed(changed.filter(({ what }) => what !== 'project'));
  return rest === ''
    ? `Only the mix of projects changed, and no project shows it alone: ${mix}.`
    : `The mix of projects accounts for it: ${mix}. Also changed: ${rest}.`;
}

/** One alert for each degrading trend, in the order given. */
export function buildAlerts(drift: GroupTrend[]): Alert[] {
  return drift
    .filter(({ status, by, is_all_work }) => status === 'degrading' && (by === 'all' || !is_all_work))
    .map((each) => {
      const { by, group, metric, title, shape, step, changed, explained_by_project_mix } = each;
      const subject = `${capitalise(title)}${by === 'all' ? '' : ` for ${by} ${group}`}`;
      const message = `${subject} ${describeTrendChange(each)}. ${describeTrendCauses(each)}`;
      return { by, group, metric, shape, step, changed, explained_by_project_mix, message };
    });
}

/** Suggests the command that tests the most likely cause of the first alert. */
export function suggestAlertCommand(alerts: Alert[]): string[] {
  const alert = alerts.find(({ explained_by_project_mix }) => !explained_by_project_mix);
  if (!alert) return [];
  const { by, group, step, changed } = alert;
  const cause = changed.find(({ what }) => what === 'model' || what === 'agent' || what === 'rules_file');
  const quoted = (name: string): string => (/^[\w.,/:@-]+$/.test(name) ? name : `'${name.replaceAll("'", "'\\''")}'`);
  const split =
    cause?.what === 'rules_file'
      ? `--rules ${quoted(cause.to)}`
      : cause && `--${cause.what}s ${quoted(`${cause.from},${cause.to}`)}`;
  const flags = split ?? (step && `--date ${step.date}`);
  if (!flags) return ['See how the alert came about: obs drift'];
  return [`See what else moved with the alert: obs compare ${flags}${by === 'all' ? '' : ` --${by} ${quoted(group)}`}`];
}
