import type { ScoredTranscript } from '../../scan/store-scored.ts';
import { createMemoryHandle, type SessionHandle } from '../../store/session-handle.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/**
 * Yields the results only after the last transcript is scored, because a later session can change the name of an
 * earlier one's project. They wait in memory, compressed. An error is thrown after the results that came before it.
 */
export async function* onceProjectsAreKnown(
  batch: AsyncIterable<ScoredTranscript>,
  { projects, store }: Workspace,
): AsyncGenerator<ScoredTranscript> {
  const waiting: [Omit<ScoredTranscript, 'metrics'>, SessionHandle | null][] = [];
  try {
    for await (const { metrics, bytes: _bytes, ...rest } of batch)
      waiting.push([rest, metrics && createMemoryHandle(metrics)]);
  } finally {
    const summaries = waiting.flatMap(([, handle]) => handle?.summary ?? []);
    projects.addSessions(summaries.filter((summary) => !store.isForgotten(summary)));
    for (const [rest, handle] of waiting) yield { ...rest, metrics: handle?.load() ?? null };
  }
}
