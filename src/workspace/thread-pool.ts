import type { Piscina } from 'piscina';
import { packageFileUrl } from './package-files.ts';

/** Each thread holds its own copy of the program and the models. */
export const MAX_THREADS = 4;

interface ThreadPoolOptions {
  threads: number;
  jobsPerThread: number;
  youngHeapMib: number;
  workerData: object;
}

/** `script` is the name of a file in `dist/bundle`. */
export async function createThreadPool<Request, Reply>(
  script: string,
  { threads, jobsPerThread, youngHeapMib, workerData }: ThreadPoolOptions,
): Promise<Piscina<Request, Reply>> {
  const { Piscina } = await import('piscina');
  return new Piscina<Request, Reply>({
    filename: packageFileUrl(`dist/bundle/${script}`).href,
    minThreads: threads,
    maxThreads: threads,
    concurrentTasksPerWorker: jobsPerThread,
    workerData,
    execArgv: [],
    resourceLimits: { maxYoungGenerationSizeMb: youngHeapMib },
    recordTiming: false,
  });
}
