import { availableParallelism } from 'node:os';
import type { Piscina } from 'piscina';
import { UserError } from '../base/errors.ts';
import type { SettingsLayers } from '../config/settings.ts';
import type { EnvironmentVariables, Transcript } from '../sources/format.ts';
import type { SettingsChoice } from '../workspace/engines.ts';
import { createThreadPool, MAX_THREADS } from '../workspace/thread-pool.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { transcriptSizes } from './transcript-sizes.ts';

/** V8's default size costs 30 MiB more per thread, and is barely faster. */
const YOUNG_HEAP_MIB = 12;
/** Starting and warming up a thread takes about as long as scoring this many bytes. */
const BYTES_PER_THREAD = 20_000_000;
/** Enough to keep threads busy behind one long transcript, but few enough results to fit in memory. */
const MAX_JOBS_IN_FLIGHT = 96;

/** A transcript in a form that can be sent to a worker thread. */
export type WorkerRequest = Omit<Transcript, 'format'> & { format: string };
export interface WorkerStartupData {
  layers: SettingsLayers;
  env: EnvironmentVariables;
  choice: SettingsChoice;
}

/** The metrics file's bytes, or the cause of a failure. With neither, there was nothing to score. */
export type WorkerReply = { bytes?: Uint8Array; cause?: string };

/** Scores transcripts ahead of time in worker threads. The caller must request the results in input order. */
export class ScoringPool {
  private readonly pool: Piscina<WorkerRequest, WorkerReply>;
  private readonly waiting: Iterator<Transcript>;
  private readonly started: Map<Transcript, Promise<WorkerReply>> = new Map();

  constructor(pool: Piscina<WorkerRequest, WorkerReply>, transcripts: Transcript[]) {
    this.pool = pool;
    this.waiting = transcripts.values();
  }

  async takeMetricsBytes(transcript: Transcript): Promise<Uint8Array | undefined> {
    while (this.started.size < MAX_JOBS_IN_FLIGHT) {
      const { done, value: next } = this.waiting.next();
      if (done) break;
      const reply = this.pool.run({ ...next, format: next.format.id }).catch((error) => ({ cause: error.message }));
      this.started.set(next, reply);
    }
    const { bytes, cause } = (await this.started.get(transcript)) ?? {};
    this.started.delete(transcript);
    if (cause !== undefined) throw new UserError(cause);
    return bytes;
  }

  stop(): Promise<void> {
    return this.pool.destroy();
  }
}

/** Picks a thread count from the total size, leaving out the largest transcript, which cannot be split. */
export function defaultThreadCount(transcripts: Transcript[], cores: number = availableParallelism()): number {
  let [all, largest] = [0, 0];
  for (const bytes of transcriptSizes(transcripts).values()) {
    all += bytes;
    largest = Math.max(largest, bytes);
  }
  return Math.min(MAX_THREADS, cores, 1 + Math.floor((all - largest) / BYTES_PER_THREAD));
}

/** Returns null to score on the main thread: if there is little work, or a remote embedder sets the pace. */
export async function createScoringPool(
  transcripts: Transcript[],
  { settings, engines, env }: Workspace,
  choice: SettingsChoice,
): Promise<ScoringPool | null> {
  const count = Math.min(transcripts.length, settings.threads ?? defaultThreadCount(transcripts));
  if (count < 2 || settings.embedder !== 'builtin') return null;
  const pool = await createThreadPool<WorkerRequest, WorkerReply>('worker.js', {
    threads: count,
    // Queue several jobs per worker, so workers stay busy while the main thread writes files.
    jobsPerThread: 4,
    youngHeapMib: YOUNG_HEAP_MIB,
    workerData: { layers: engines.layers, env: { ...env }, choice } satisfies WorkerStartupData,
  });
  return new ScoringPool(pool, transcripts);
}
