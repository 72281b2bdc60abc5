import { statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import type { Piscina } from 'piscina';
import { UserError } from '../base/errors.ts';
import { groupBy } from '../base/group.ts';
import type { SettingsLayers } from '../config/settings.ts';
import type { Environment, Transcript } from '../sources/format.ts';
import type { SettingsChoice } from '../workspace/engines.ts';
import { packageFileUrl } from '../workspace/package-files.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** Each thread holds its own copy of the program and the models. */
const MAX_THREADS = 4;
/** V8's own size costs each thread 30 MiB more, and is hardly quicker. */
const YOUNG_HEAP_MIB = 12;
/** A thread takes about as long to start and warm up as this much takes to score. */
const BYTES_PER_THREAD = 20_000_000;
/** Enough that a long transcript at the head of the queue leaves no thread idle, and few enough to hold in memory. */
const JOBS_AHEAD = 96;

/** A transcript as it crosses to another thread. */
export type WorkerRequest = Omit<Transcript, 'format'> & { format: string };
export interface ThreadData {
  layers: SettingsLayers;
  env: Environment;
  choice: SettingsChoice;
}

/** No bytes means that there was nothing to score. */
export type WorkerReply = { bytes?: Uint8Array; cause?: string };

/** Scores a list of transcripts ahead of the caller, who asks for their results in the same order. */
export class ScoringPool {
  private readonly pool: Piscina<WorkerRequest, WorkerReply>;
  private readonly waiting: Iterator<Transcript>;
  private readonly started: Map<Transcript, Promise<WorkerReply>> = new Map();

  constructor(pool: Piscina<WorkerRequest, WorkerReply>, transcripts: Transcript[]) {
    this.pool = pool;
    this.waiting = transcripts.values();
  }

  /** The content of its metrics file. */
  async resultOf(transcript: Transcript): Promise<Uint8Array | undefined> {
    while (this.started.size < JOBS_AHEAD) {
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

/** One transcript cannot be shared out, so only the bytes beside the largest earn more threads. */
export function defaultThreadCount(transcripts: Transcript[], cores: number = availableParallelism()): number {
  const most = Math.min(MAX_THREADS, cores);
  const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  const sharing = groupBy(transcripts, ({ path }) => path);
  let [all, largest] = [0, 0];
  const usefulThreads = (): number => 1 + Math.floor((all - largest) / BYTES_PER_THREAD);
  for (const { path, companions } of transcripts) {
    const own = sizeOf(path) / (sharing.get(path)?.length ?? 1);
    const bytes = companions.reduce((sum, companion) => sum + sizeOf(companion), own);
    all += bytes;
    largest = Math.max(largest, bytes);
    if (usefulThreads() >= most) return most;
  }
  return usefulThreads();
}

/** Null where this thread should do the work: there is little of it, or it is an endpoint's to pace. */
export async function createScoringPool(
  transcripts: Transcript[],
  { settings, engines, env }: Workspace,
  choice: SettingsChoice,
): Promise<ScoringPool | null> {
  const count = Math.min(transcripts.length, settings.threads ?? defaultThreadCount(transcripts));
  if (count < 2 || settings.embedder !== 'builtin') return null;
  const { Piscina } = await import('piscina');
  const pool = new Piscina<WorkerRequest, WorkerReply>({
    filename: packageFileUrl('dist/bundle/worker.js').href,
    minThreads: count,
    maxThreads: count,
    // A thread then has its next transcript at hand while this one is busy writing.
    concurrentTasksPerWorker: 4,
    workerData: { layers: engines.layers, env: { ...env }, choice } satisfies ThreadData,
    execArgv: [],
    resourceLimits: { maxYoungGenerationSizeMb: YOUNG_HEAP_MIB },
    recordTiming: false,
  });
  return new ScoringPool(pool, transcripts);
}
