import { isSameJson } from '../base/json.ts';
import type { Scorer } from './schema.ts';

/** A refit changes the built-in embedder's id, but not what its rescaled similarities mean. */
export function embedderFamily({ embedder }: Scorer): string {
  return embedder.startsWith('builtin') ? 'builtin' : embedder;
}

/** Signals, similarities and token counts of another profile or embedder are different measurements altogether. */
export function isComparable(scorer: Scorer, current: Scorer): boolean {
  return scorer.profile === current.profile && embedderFamily(scorer) === embedderFamily(current);
}

/** What a comparable scorer did otherwise, and stored facts cannot make up for. Null if nothing. */
export function scorerDifference(scorer: Scorer, current: Scorer): string | null {
  if (scorer.version !== current.version) return `scoring version ${scorer.version}, not ${current.version}`;
  if (scorer.classifier !== current.classifier || scorer.embedder !== current.embedder)
    return 'another classifier or other exemplars';
  return isSameJson(scorer.rules, current.rules) ? null : 'other antipattern settings';
}

/** The index gives all sessions of one kind the same scorer object, and reports ask about it for every task. */
function memoise(test: (scorer: Scorer, current: Scorer) => boolean): typeof test {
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
export const isUpToDate: (scorer: Scorer, current: Scorer) => boolean = memoise(
  (scorer, current) => isComparable(scorer, current) && scorerDifference(scorer, current) === null,
);

/** Whether the same facts would get the same scores. */
export const givesSameScores: (scorer: Scorer, current: Scorer) => boolean = memoise((scorer, current) =>
  (['version', 'profile', 'weights', 'baselines'] as const).every((key) => isSameJson(scorer[key], current[key])),
);
