import { workerData } from 'piscina';
import { errorMessageOf } from '../base/errors.ts';
import { ProjectFolders } from '../config/project-folders.ts';
import { serialiseMetrics } from '../metrics/file.ts';
import type { Format } from '../sources/format.ts';
import { findFormatById } from '../sources/registry.ts';
import { CacheDatabase } from '../store/cache-database.ts';
import { ProjectEngines } from '../workspace/engines.ts';
import { scoreTranscript } from './score-transcript.ts';
import type { WorkerReply, WorkerRequest, WorkerStartupData } from './threads.ts';

const { layers, env, choice }: WorkerStartupData = workerData;
const engines = new ProjectEngines(layers, new ProjectFolders(env, false, () => {}), {
  cache: new CacheDatabase(':memory:', false),
  env,
  progress(): void {},
  forgotten: () => new Set(),
});
/** Requests arrive early. Process them one at a time, so that only one transcript is in memory. */
let lastQueuedRequest: Promise<unknown> = Promise.resolve();

async function scoreRequest(request: WorkerRequest): Promise<WorkerReply> {
  try {
    const metrics = await scoreTranscript(
      { ...request, format: findFormatById(request.format) as Format },
      engines.createLookup(choice),
    );
    return metrics ? { bytes: serialiseMetrics(metrics) } : {};
  } catch (error) {
    return { cause: errorMessageOf(error) };
  }
}

export default function enqueueScoringRequest(request: WorkerRequest): Promise<WorkerReply> {
  const reply = lastQueuedRequest.then(() => scoreRequest(request));
  lastQueuedRequest = reply;
  return reply;
}
