import type { Task } from '../tasks/task.ts';
import type { Hit, RuleOptions } from './antipattern.ts';
import { type CustomRule, customAntipattern } from './custom-rule.ts';
import { ANTIPATTERNS } from './registry.ts';

export interface RuleSettings {
  /** By rule id: `false` switches it off, and an object overrides its defaults. */
  antipatterns: Record<string, boolean | RuleOptions | undefined>;
  custom_rules: CustomRule[];
}

export interface Detection extends Hit {
  id: string;
  advice: string;
}

export function detectAntipatterns(task: Task, reading: 'precise' | 'literal', settings: RuleSettings): Detection[] {
  return [...ANTIPATTERNS, ...settings.custom_rules.map(customAntipattern)].flatMap((rule) => {
    const setting = settings.antipatterns[rule.id];
    if (setting === false) return [];
    const options = { ...rule.defaults, ...(typeof setting === 'object' ? setting : {}) };
    const hits = reading === 'precise' ? rule.precise(task, options) : (rule.literal?.(task) ?? []);
    return hits.map((hit) => ({ ...hit, id: rule.id, advice: rule.advice }));
  });
}
