import type { Outline, Traits } from '../metrics/outline.ts';
import type { Scorer } from '../metrics/schema.ts';
import { isUpToDate } from '../metrics/scorer.ts';

import { REACH_BACK_SESSIONS } from './drift.ts';
import { addDays, DEFAULT_DAYS, type Filters, previousWindow, sessionFits, type Window } from './window.ts';

/** Some sessions prove to be copies of others, so more are loaded than a trend can reach back for. */
const SESSIONS_A_GROUP = 3 * REACH_BACK_SESSIONS;

export interface Reach {
  window: Window;
  filters: Filters;
  /** The name that such a session is reported under, and what would score it now. */
  describe(traits: Traits): { project: string | null; scorer: Scorer };
}

interface Facts {
  /** Its project, agent and models, and all the work. */
  groups: string[];
  fits: boolean;
  isOutdated: boolean;
}

function factsOf(traits: Traits, reach: Reach): Facts {
  const { project_path, agent, models, scorer } = traits;
  const { project: name, scorer: current } = reach.describe(traits);
  return {
    groups: ['all', `project ${name}`, `agent ${agent}`, ...models.map((model) => `model ${model}`)],
    fits: sessionFits({ project: name, project_path, agent }, reach.filters),
    isOutdated: !isUpToDate(scorer, current),
  };
}

/**
 * The stored sessions that can bear on a health report: those of the window and the one before it, the latest earlier
 * ones of each group at work in the window, and the newest of every name that a filter could give.
 */
export function withinReach<Stored extends Outline>(outlines: Stored[], reach: Reach): Stored[] {
  // Which models a filter means depends on all the names there are.
  if (reach.filters.model) return outlines;
  const { window } = reach;
  const horizon = Math.min(previousWindow(window).start, addDays(window.end, -DEFAULT_DAYS));
  const known = new Map<Traits, Facts>();
  const described = outlines.map((outline) => {
    const facts = known.get(outline.traits) ?? factsOf(outline.traits, reach);
    known.set(outline.traits, facts);
    return { outline, facts };
  });
  const wanted = new Map<string, number>();
  for (const { outline, facts } of described) {
    if (facts.fits && outline.end >= window.start && outline.start < window.end)
      for (const group of facts.groups) wanted.set(group, SESSIONS_A_GROUP);
  }

  const named = new Set<string>();
  const keys = new Set<string>();
  let newestStart = Number.NEGATIVE_INFINITY;
  for (const { outline, facts } of described.sort((a, b) => b.outline.end - a.outline.end)) {
    const counts = outline.fitness !== null && !facts.isOutdated;
    const isEarlier = facts.fits && outline.start < window.end;
    let isNeeded = facts.isOutdated || (isEarlier && outline.end >= horizon);
    if (counts && facts.fits && outline.end >= newestStart) {
      // Any session that was still going when the newest began may hold the newest task.
      newestStart = Math.max(newestStart, outline.start);
      isNeeded = true;
    }
    for (const group of counts ? facts.groups : []) {
      const missing = isEarlier ? (wanted.get(group) ?? 0) : 0;
      if (missing > 0 && outline.end < window.end) wanted.set(group, missing - 1);
      isNeeded ||= missing > 0 || !named.has(group);
      named.add(group);
    }
    if (isNeeded) keys.add(outline.key);
  }
  return outlines.filter(({ key }) => keys.has(key));
}
