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
export function differenceFrom(scorer: Scorer, current: Scorer): string | null {
  if (scorer.version !== current.version) return `scoring version ${scorer.version}, not ${current.version}`;
  if (scorer.classifier !== current.classifier || scorer.embedder !== current.embedder)
    return 'another classifier or other exemplars';
  return isSameJson(scorer.rules, current.rules) ? null : 'other antipattern settings';
}

/** Whether scoring the transcript again would give the same facts. */
export function isUpToDate(scorer: Scorer, current: Scorer): boolean {
  return isComparable(scorer, current) && differenceFrom(scorer, current) === null;
}
