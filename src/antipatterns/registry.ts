import type { Antipattern } from './antipattern.ts';
import { editChurn } from './edit-churn.ts';
import { genericGrep } from './generic-grep.ts';
import { noHelpFlagUsage } from './no-help-flag-usage.ts';
import { noStructureCheckBeforeRead } from './no-structure-check-before-read.ts';
import { overcomplicatedJqQueries } from './overcomplicated-jq-queries.ts';
import { repeatedRead } from './repeated-read.ts';
import { repeatedSyntaxErrors } from './repeated-syntax-errors.ts';
import { retryLoop } from './retry-loop.ts';
import { unverifiedSuccessClaim } from './unverified-success-claim.ts';
import { weakenedTest } from './weakened-test.ts';

/** Most serious first. Findings are listed in this order. */
export const ANTIPATTERNS: readonly Antipattern[] = [
  weakenedTest,
  unverifiedSuccessClaim,
  retryLoop,
  editChurn,
  repeatedSyntaxErrors,
  noHelpFlagUsage,
  overcomplicatedJqQueries,
  repeatedRead,
  genericGrep,
  noStructureCheckBeforeRead,
];

export function antipatternTitle(id: string): string {
  return ANTIPATTERNS.find((rule) => rule.id === id)?.title ?? id;
}
