import type { Command } from 'commander';

const LESS_INLINING_FLAG = '--max-inlined-bytecode-size-cumulative=100';

/** Only the V8 versions of Node 20, 22 and 24 get flags, because V8 prints an error for a flag that it has dropped. */
function optimiserFlagsFor(v8Major: number): string[] {
  if (v8Major === 11) return ['--interrupt-budget=500000', LESS_INLINING_FLAG];
  return v8Major === 12 || v8Major === 13 ? ['--invocation-count-for-turbofan=22000', LESS_INLINING_FLAG] : [];
}

/**
 * Makes V8 wait seven times as long before it optimises a function, and inline less. Scoring and writing the page spread
 * their time over more than a thousand functions, and by default every thread spends seconds on compiling them all.
 */
export async function optimiseLessWithThreads(_: Command, action: Command): Promise<void> {
  if (action.name() !== 'score' && action.opts().html === undefined) return;
  const { setFlagsFromString } = await import('node:v8');
  for (const flag of optimiserFlagsFor(Number.parseInt(process.versions.v8, 10))) setFlagsFromString(flag);
}
