import { isSameJson } from '../base/json.ts';
import type { Scorer } from './schema.ts';

/** The embedder's id, or `builtin` for every fit of the built-in one, since their similarities are comparable. */
export function embedderFamily({ embedder }: Scorer): string {
  return embedder.startsWith('builtin') ? 'builtin' : embedder;
}

/** Signals, similarities and token counts cannot be compared across profiles or embedders. */
export function isComparable(scorer: Scorer, current: Scorer): boolean {
  return scorer.profile === current.profile && embedderFamily(scorer) === embedderFamily(current);
}

/**
 * Describes a difference between comparable scorers that rescoring the stored facts cannot fix. Null if there is none.
 */
export function describeScorerDifference(scorer: Scorer, current: Scorer): string | null {
  if (scorer.version !== current.version) return `scoring version ${scorer.version}, not ${current.version}`;
  if (scorer.classifier !== current.classifier || scorer.embedder !== current.embedder)
    return 'another classifier or other exemplars';
  return isSameJson(scorer.rules, current.rules) ? null : 'other antipattern settings';
}

/**
 * Reports call these tests for every task. Caching by identity works because the index shares scorer objects between
 * sessions.
 */
function memoiseScorerTest(test: (scorer: Scorer, current: Scorer) => boolean): typeof test {
  const cache = new WeakMap<Scorer, [current: Scorer, answer: boolean]>();
  return (scorer, current) => {
    const cached = cache.get(scorer);
    if (cached?.[0] === current) return cached[1];
    const answer = test(scorer, current);
    cache.set(scorer, [current, answer]);
    return answer;
  };
}

/** Whether scoring the transcript again would give the same facts. */
export const isUpToDate: (scorer: Scorer, current: Scorer) => boolean = memoiseScorerTest(
  (scorer, current) => isComparable(scorer, current) && describeScorerDifference(scorer, current) === null,
);

export const givesSameScores: (scorer: Scorer, current: Scorer) => boolean = memoiseScorerTest((scorer, current) =>
  (['version', 'profile', 'weights', 'baselines'] as const).every((key) => isSameJson(scorer[key], current[key])),
);
