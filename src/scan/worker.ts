import { workerData } from 'piscina';
import { causeOf } from '../base/errors.ts';
import { ProjectFolders } from '../config/project-folders.ts';
import { serialiseMetrics } from '../metrics/file.ts';
import type { Format } from '../sources/format.ts';
import { formatNamed } from '../sources/registry.ts';
import { Cache } from '../store/cache-database.ts';
import { Engines } from '../workspace/engines.ts';
import { scoreTranscript } from './score-transcript.ts';
import type { ThreadData, WorkerReply, WorkerRequest } from './threads.ts';

const { layers, env, choice }: ThreadData = workerData;
const engines = new Engines(layers, new ProjectFolders(env, false, () => {}), {
  cache: new Cache(':memory:', false),
  env,
  progress(): void {},
  forgotten: () => new Set(),
});
/** Requests arrive early. Process them one at a time, so that only one transcript is in memory. */
let queue: Promise<unknown> = Promise.resolve();

async function replyTo(request: WorkerRequest): Promise<WorkerReply> {
  try {
    const metrics = await scoreTranscript(
      { ...request, format: formatNamed(request.format) as Format },
      engines.lookup(choice),
    );
    return metrics ? { bytes: serialiseMetrics(metrics) } : {};
  } catch (error) {
    return { cause: causeOf(error) };
  }
}

export default function score(request: WorkerRequest): Promise<WorkerReply> {
  const reply = queue.then(() => replyTo(request));
  queue = reply;
  return reply;
}
