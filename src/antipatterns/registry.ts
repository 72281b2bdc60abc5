import type { Antipattern } from './antipattern.ts';
import { fixDidNotWork, leftOut, misreadRequest, unaskedChange, untestedBreak } from './complaints.ts';
import { destructive } from './destructive.ts';
import { editChurn } from './edit-churn.ts';
import { genericGrep } from './generic-grep.ts';
import { ignoredInstruction } from './ignored-instruction.ts';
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
  destructive,
  weakenedTest,
  unverifiedSuccessClaim,
  ignoredInstruction,
  fixDidNotWork,
  untestedBreak,
  misreadRequest,
  leftOut,
  unaskedChange,
  retryLoop,
  editChurn,
  repeatedSyntaxErrors,
  noHelpFlagUsage,
  overcomplicatedJqQueries,
  repeatedRead,
  genericGrep,
  noStructureCheckBeforeRead,
];

/** The rule's position in `ANTIPATTERNS`. A custom rule comes after all of those. */
export function antipatternRank(id: string): number {
  const at = ANTIPATTERNS.findIndex((rule) => rule.id === id);
  return at < 0 ? ANTIPATTERNS.length : at;
}

export function isFault(id: string): boolean {
  return ANTIPATTERNS.some((rule) => rule.id === id && rule.isFault);
}

export function antipatternTitle(id: string): string {
  return ANTIPATTERNS.find((rule) => rule.id === id)?.title ?? id;
}
