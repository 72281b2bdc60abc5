import type { EventLocation } from '../session/session.ts';
import type { OutcomeReason } from './outcome-reasons.ts';

/** How a task ended, and where the log shows it. */
export interface Conclusion {
  outcomeReason: OutcomeReason;
  place: EventLocation | null;
  /** One sentence that never quotes the transcript. */
  why: string;
  /** Only a passing test run is missing, so external test results can change the outcome reason. */
  onlyNeedsTests?: boolean;
}

/** `sentence` receives the location as text, such as "line 14". */
export function makeConclusion(
  outcomeReason: OutcomeReason,
  place: EventLocation | null,
  sentence: (at: string) => string,
): Conclusion {
  return { outcomeReason, place, why: sentence(`line ${place?.line ?? 1}`) };
}
