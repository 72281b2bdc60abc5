import { LOOKBACK_DAYS } from '../analysis/drift.ts';
import {
  addDays,
  DEFAULT_WINDOW_DAYS,
  type Filters,
  previousWindow,
  sessionMatchesFilters,
  type Window,
} from '../analysis/window.ts';
import { addToGroup } from '../base/group.ts';
import type { SessionOutline, SessionTraits } from '../metrics/outline.ts';
import type { Scorer } from '../metrics/schema.ts';
import { isUpToDate } from '../metrics/scorer.ts';

/** Some sessions turn out to be duplicates, so load more days than a trend looks back over. */
const DAYS_PER_GROUP = LOOKBACK_DAYS + 10;

export interface HealthReportQuery {
  window: Window;
  filters: Filters;
  /**
   * The project name that a session with these traits is reported under, and the scorer that it would get now. `isLocal`
   * is true if the report may be limited to the working folder's project, and the session belongs to it.
   */
  describe(traits: SessionTraits): { project: string | null; scorer: Scorer; isLocal: boolean };
}

interface TraitsRelevance {
  /** The groups that the session belongs to: all work, and its project, agent and models. */
  groups: string[];
  matchesFilters: boolean;
  isOutdated: boolean;
}

function assessTraitsRelevance(traits: SessionTraits, query: HealthReportQuery): TraitsRelevance {
  const { models, agent, scorer } = traits;
  const { project: name, scorer: current, isLocal } = query.describe(traits);
  const groups = ['all', `project ${name}`, `agent ${agent}`, ...models.map((model) => `model ${model}`)];
  return {
    groups: isLocal ? [...groups, ...groups.map((group) => `local ${group}`)] : groups,
    matchesFilters: sessionMatchesFilters({ ...traits, project: name }, query.filters),
    isOutdated: !isUpToDate(scorer, current),
  };
}

interface DescribedOutline {
  outline: SessionOutline;
  facts: TraitsRelevance;
}

function isUsable({ outline, facts }: DescribedOutline): boolean {
  return outline.fitness !== null && !facts.isOutdated;
}

/** For each group that is active in the window, the earliest time that its trend may look back to. */
function findLookbackStarts(described: DescribedOutline[], window: Window): Map<string, number> {
  const active = new Set<string>();
  const daysByGroup = new Map<string, number[]>();
  for (const each of described) {
    const { outline, facts } = each;
    if (!facts.matchesFilters || outline.start >= window.end) continue;
    const day = addDays(outline.start, 0);
    for (const group of facts.groups) {
      if (outline.end >= window.start) active.add(group);
      if (isUsable(each)) addToGroup(daysByGroup, group, day);
    }
  }
  const startOf = (group: string): number =>
    [...new Set(daysByGroup.get(group))].sort((a, b) => b - a)[DAYS_PER_GROUP - 1] ?? Number.NEGATIVE_INFINITY;
  return new Map(Array.from(active, (group) => [group, startOf(group)]));
}

/**
 * Selects the stored sessions that a health report may need: those in the window and the previous window, the latest
 * earlier ones of each group that is active in the window, and the newest one of every project, agent and model.
 */
export function pickOutlinesForReport<Stored extends SessionOutline>(
  outlines: Stored[],
  query: HealthReportQuery,
): Stored[] {
  // Load everything, because the models that a filter matches depend on the full list of model names.
  if (query.filters.model) return outlines;
  const { window } = query;
  const earliest = Math.min(previousWindow(window).start, addDays(window.end, -DEFAULT_WINDOW_DAYS));
  const known = new Map<SessionTraits, TraitsRelevance>();
  const described = outlines.map((outline) => {
    const facts = known.get(outline.traits) ?? assessTraitsRelevance(outline.traits, query);
    known.set(outline.traits, facts);
    return { outline, facts };
  });
  const lookbackStarts = findLookbackStarts(described, window);

  const seenGroups = new Set<string>();
  const keys = new Set<string>();
  let newestStart = Number.NEGATIVE_INFINITY;
  for (const each of described.sort((a, b) => b.outline.end - a.outline.end)) {
    const { outline, facts } = each;
    const isEarlier = facts.matchesFilters && outline.start < window.end;
    let isNeeded = facts.isOutdated || (isEarlier && outline.end >= earliest);
    if (isUsable(each) && facts.matchesFilters && outline.end >= newestStart) {
      // Any session that was still running when the newest one started may contain the newest task.
      newestStart = Math.max(newestStart, outline.start);
      isNeeded = true;
    }
    for (const group of isUsable(each) ? facts.groups : []) {
      const isInLookback = isEarlier && outline.end >= (lookbackStarts.get(group) ?? Number.POSITIVE_INFINITY);
      isNeeded ||= isInLookback || !seenGroups.has(group);
      seenGroups.add(group);
    }
    if (isNeeded) keys.add(outline.key);
  }
  return outlines.filter(({ key }) => keys.has(key));
}
