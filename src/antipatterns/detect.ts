import type { TaskWithTurns } from '../tasks/task.ts';
import type { Antipattern, Hit, RuleOptions } from './antipattern.ts';
import { type CustomRule, createCustomAntipattern } from './custom-rule.ts';
import { ANTIPATTERNS } from './registry.ts';

export interface RuleSettings {
  /** Keyed by rule id: `false` disables the rule, and an object overrides its defaults. */
  antipatterns: Record<string, boolean | RuleOptions | undefined>;
  custom_rules: CustomRule[];
}

export interface Detection extends Hit {
  id: string;
  advice: string;
}

/** Returns null if the rule is disabled. */
export function resolveRuleOptions<Options extends RuleOptions>(
  rule: Antipattern<Options>,
  antipatterns: RuleSettings['antipatterns'],
): Options | null {
  const setting = antipatterns[rule.id];
  return setting === false ? null : { ...rule.defaults, ...(typeof setting === 'object' ? setting : {}) };
}

export function detectAntipatterns(
  task: TaskWithTurns,
  profile: 'calibrated' | 'reference',
  settings: RuleSettings,
): Detection[] {
  return [...ANTIPATTERNS, ...settings.custom_rules.map(createCustomAntipattern)].flatMap((rule) => {
    const options = resolveRuleOptions(rule, settings.antipatterns);
    if (options === null) return [];
    const hits = (profile === 'calibrated' ? rule.detect?.(task, options) : rule.detectAsPublished?.(task)) ?? [];
    return hits.map((hit) => ({ ...hit, id: rule.id, advice: rule.advice }));
  });
}
