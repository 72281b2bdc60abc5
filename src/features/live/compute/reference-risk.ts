import { plural } from '../../../base/excerpt.ts';
import { knownValues, total } from '../../../base/numbers.ts';
import type { TaskSummary } from '../../../metrics/schema.ts';
import { tookEffect } from '../../../session/session.ts';
import type { Task } from '../../../tasks/task.ts';
import { workingSecondsByTurn } from '../../../tasks/working-time.ts';
import { buildRisk, type Risk, type RiskReason } from './risk.ts';
import { RISK_FACTORS } from './risk-factors.ts';
import { countRepeatedFailures } from './turn.ts';

const HIGH_RISK_THRESHOLD = 0.7;
const STALLED_SECONDS = 300;

type TokensAndTime = Pick<TaskSummary, 'tokens_used' | 'wall_time'>;

function tokensPerSecond(tasks: TokensAndTime[]): number | null {
  const timed = tasks.filter(({ tokens_used, wall_time }) => tokens_used !== null && wall_time);
  const sum = (key: keyof TokensAndTime): number => total(knownValues(timed.map((task) => task[key])));
  return timed.length === 0 ? null : sum('tokens_used') / sum('wall_time');
}

function secondsSinceSuccess({ intent, events, steps }: Task): number {
  const success = steps.findLast(tookEffect);
  if (!success) return workingSecondsByTurn([{ intent, events }])[0] ?? 0;
  const since = [{ ...success, time: success.endTime }, ...events.slice(events.indexOf(success) + 1)];
  return workingSecondsByTurn([{ intent: null, events: since }])[0] ?? 0;
}

/**
 * The originally published formula. The usual token rate comes from the session's earlier tasks, or else from the
 * baselines.
 */
export function computeReferenceRisk(task: Task, scored: TaskSummary, earlier: TaskSummary[]): Risk {
  const repeats = countRepeatedFailures(task.steps.filter(({ status }) => status === 'failed'));
  const usualRate = tokensPerSecond(earlier) ?? scored.baseline_tokens / scored.baseline_seconds;
  const antipatterns = scored.antipatterns_detected.length;
  const reasons: RiskReason[] = [
    {
      weight: 0.4 * repeats,
      reason: plural(repeats, 'repeated failure'),
      action: RISK_FACTORS.repeated_failures.notable.action,
    },
    {
      weight: (tokensPerSecond([scored]) ?? 0) > 2 * usualRate ? 0.3 : 0,
      reason: 'token use over twice the usual rate',
      action: 'Name the files that matter, to save the agent its searching.',
    },
    {
      weight: secondsSinceSuccess(task) >= STALLED_SECONDS ? 0.2 : 0,
      reason: 'five minutes with no success',
      action: RISK_FACTORS.shell_commands.notable.action,
    },
    {
      weight: antipatterns > 1 ? 0.1 : 0,
      reason: plural(antipatterns, 'bad habit'),
      action: scored.findings[0]?.advice ?? '',
    },
  ].filter(({ weight }) => weight > 0);
  return buildRisk(Math.min(1, total(reasons.map(({ weight }) => weight))), HIGH_RISK_THRESHOLD, reasons);
}
