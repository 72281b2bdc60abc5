import type { Command } from 'commander';

const LESS_INLINING_FLAG = '--max-inlined-bytecode-size-cumulative=100';

/** Only known versions of Node get flags, because V8 prints an error for a flag that it has dropped. */
function optimiserFlagsFor(nodeMajor: number): string[] {
  if (nodeMajor === 20) return ['--interrupt-budget=500000', LESS_INLINING_FLAG];
  return nodeMajor === 22 || nodeMajor === 24 ? ['--invocation-count-for-turbofan=22000', LESS_INLINING_FLAG] : [];
}

/**
 * Makes V8 wait seven times as long before it optimises a function, and inline less. Scoring spreads its time over more
 * than a thousand functions, and by default every thread spends seconds on compiling them all.
 */
export async function optimiseLessWhenScoring(_: Command, action: Command): Promise<void> {
  if (action.name() !== 'score') return;
  const { setFlagsFromString } = await import('node:v8');
  for (const flag of optimiserFlagsFor(Number.parseInt(process.versions.node, 10))) setFlagsFromString(flag);
}
