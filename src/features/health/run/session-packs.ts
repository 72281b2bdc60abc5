import { availableParallelism } from 'node:os';
import { errorCode } from '../../../base/errors.ts';
import { splitEvenly } from '../../../base/group.ts';
import type { CwdAndHome } from '../../../render/figures.ts';
import type { ProgressCallback } from '../../../workspace/engine.ts';
import { createThreadPool, MAX_THREADS } from '../../../workspace/thread-pool.ts';
import type { FilterableHealthData, ReceiptSource } from '../filtered-reports.ts';
import type { ReceiptFile, ReceiptSettings } from '../receipt-files.ts';
import { type CompressedPack, packSessions } from '../view/html/packs.ts';

/** Starting and warming up a thread takes about as long as this many sessions do. */
const SESSIONS_PER_THREAD = 400;
const SESSIONS_PER_BATCH = 100;
/** Large enough that a session's objects are freed before the garbage collector has to copy them. */
const YOUNG_HEAP_MIB = 48;

export interface PageWorkerData {
  settings: ReceiptSettings;
  target: number;
  folders: CwdAndHome;
}

export type PageWorkerRequest = { id: string; file: ReceiptFile }[];

/** The one-file page's sessions. If there are many, threads read their files while this one builds the views. */
export async function buildSessionPacks(
  views: FilterableHealthData,
  folders: CwdAndHome,
  progress?: ProgressCallback,
): Promise<CompressedPack[]> {
  const { target, receiptSettings: settings } = views;
  const all = views.listReceipts();
  let done = 0;
  const advance = (count: number = 1): void => {
    done += count;
    progress?.(done, all.length, 'Writing the page');
  };
  const packHere = (sessions: ReceiptSource[]): Promise<CompressedPack[]> =>
    packSessions(sessions, target, folders, advance);
  const stored = all.flatMap(({ file, ...rest }) => (file ? { ...rest, file } : []));
  const count =
    views.threads ?? Math.min(MAX_THREADS, availableParallelism(), Math.floor(stored.length / SESSIONS_PER_THREAD));
  if (count < 2) return packHere(all);
  const pool = await createThreadPool<PageWorkerRequest, CompressedPack[]>('page-worker.js', {
    threads: count,
    // Queue several batches per worker, so workers stay busy while the main thread builds a view.
    jobsPerThread: 2,
    youngHeapMib: YOUNG_HEAP_MIB,
    workerData: { settings, target, folders } satisfies PageWorkerData,
  });
  const packBatch = async (batch: typeof stored): Promise<CompressedPack[]> => {
    // A session may have grown since it was listed, and only this thread can find its new file.
    const packs = await pool.run(batch.map(({ id, file }) => ({ id, file }))).catch((error) => {
      if (errorCode(error) !== 'ENOENT') throw error;
    });
    if (packs) advance(batch.length);
    return packs ?? packHere(batch);
  };
  const batches = splitEvenly(stored, Math.ceil(stored.length / SESSIONS_PER_BATCH));
  try {
    return (await Promise.all([...batches.map(packBatch), packHere(all.filter(({ file }) => !file))])).flat();
  } finally {
    await pool.destroy();
  }
}
