import type { HealthReport } from '../../src/index.ts';

/** The ways in which a health report disagrees with its own verdict. */
export function contradictionsIn({ verdict, health_trend, alerts, change, counts, actions }: HealthReport): string[] {
  const { status, text } = verdict;
  const hasFitnessAlert = alerts.some(({ by, metric }) => by === 'all' && metric === 'fitness');
  const gap = counts.previous ? counts.current.avg_fitness - counts.previous.avg_fitness : 0;
  const rules = {
    'the trend':
      (health_trend.status === 'degrading') === (status === 'worse') &&
      (health_trend.status === 'improving') === (status === 'better'),
    'the alert': hasFitnessAlert === (status === 'worse'),
    'an alert that it does not mention':
      status === 'worse' || status === 'better' || alerts.length === 0 || text.includes('But '),
    'the change from the window before': [
      undefined,
      'too_early',
      status === 'steady' ? 'no_real_change' : status,
    ].includes(change?.verdict),
    'the counts, without saying so':
      text.includes('although') || !((status === 'worse' && gap > 0.03) || (status === 'better' && gap < -0.03)),
    'the advice': status === 'worse' || !actions.some((action) => /going back|undoing/.test(action.text)),
  };
  return Object.entries(rules).flatMap(([name, holds]) => (holds ? [] : `${status} disagrees with ${name}`));
}
