import type { CommonFlags } from '../../../terminal/flags.ts';
import { printResult } from '../../../terminal/print.ts';
import { withRunOptions } from '../../../terminal/run-options.ts';
import type { Pattern } from '../compute/patterns.ts';
import { type FixOptions, judgeFailures, mergeFailures, recordFix, splitFailure } from '../decisions.ts';
import { renderUpdatedPatterns } from '../view/patterns.ts';

type Flags = CommonFlags & FixOptions & { title?: string };

async function runDecision(flags: Flags, work: (options: Flags) => Promise<Pattern[]>): Promise<void> {
  const patterns = await withRunOptions(flags, (options) => work({ ...flags, ...options }));
  printResult({ patterns }, flags, (page) => renderUpdatedPatterns(page, patterns));
}

export function runConfirmOrDismiss(verb: 'confirm' | 'dismiss', ids: string[], flags: Flags): Promise<void> {
  return runDecision(flags, (options) => judgeFailures(verb, ids, options));
}

export function runMerge(ids: string[], flags: Flags): Promise<void> {
  return runDecision(flags, (options) => mergeFailures(ids, options));
}

export function runSplit(id: string, entries: string[], flags: Flags): Promise<void> {
  return runDecision(flags, (options) => splitFailure(id, entries, options));
}

export function runFix(id: string, flags: Flags): Promise<void> {
  return runDecision(flags, (options) => recordFix(id, options));
}
