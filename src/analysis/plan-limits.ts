import { groupBy } from '../base/group.ts';
import type { UsageLimit } from '../metrics/schema.ts';

export interface AgentLimit extends UsageLimit {
  agent: string;
}

/** The latest reading of each limit up to a time. The plan's main limits come first. */
export function latestLimits<Limit extends UsageLimit>(readings: Limit[], until: number): Limit[] {
  const past = readings.filter(({ at }) => Date.parse(at) <= until).sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  return [...new Map(past.map((each) => [`${each.name} ${each.window_minutes}`, each])).values()].sort(
    (a, b) => Number(a.name !== null) - Number(b.name !== null) || a.window_minutes - b.window_minutes,
  );
}

export function latestLimitsByAgent(readings: AgentLimit[], until: number): AgentLimit[] {
  return [...groupBy(readings, ({ agent }) => agent).values()].flatMap((own) => latestLimits(own, until));
}
