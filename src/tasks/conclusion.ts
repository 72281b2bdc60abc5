import type { EventLocation } from '../session/session.ts';
import type { Ending } from './endings.ts';

/** How a task ended, and where its log shows that. */
export interface Conclusion {
  ending: Ending;
  place: EventLocation | null;
  /** One sentence, with no text from the transcript. */
  why: string;
  /** All that the log lacks is a passing run of the tests, which results from outside the run can supply. */
  onlyNeedsTests?: boolean;
}

/** `sentence` is given the place as words, such as "line 14". */
export function makeConclusion(
  ending: Ending,
  place: EventLocation | null,
  sentence: (at: string) => string,
): Conclusion {
  return { ending, place, why: sentence(`line ${place?.line ?? 1}`) };
}
