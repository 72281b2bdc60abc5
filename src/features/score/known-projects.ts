import type { SessionMetrics } from '../../metrics/schema.ts';
import type { ScoredTranscript } from '../../scan/store-scored.ts';
import { compressMetrics } from '../../store/temporary-sessions.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/**
 * Yields the results only after the last transcript is scored, because a later session can change the name of an
 * earlier one's project. They wait in memory, compressed. An error is thrown after the results that came before it.
 */
export async function* onceProjectsAreKnown(
  batch: AsyncIterable<ScoredTranscript>,
  { projects, store }: Workspace,
): AsyncGenerator<ScoredTranscript> {
  const waiting: [Omit<ScoredTranscript, 'metrics'>, (() => SessionMetrics) | null][] = [];
  try {
    for await (const { metrics, bytes, ...rest } of batch) {
      waiting.push([rest, metrics && compressMetrics(metrics, bytes)]);
      if (metrics && !store.isForgotten(metrics)) projects.addSessions([metrics]);
    }
  } finally {
    for (const [rest, load] of waiting) yield { ...rest, metrics: load?.() ?? null };
  }
}
