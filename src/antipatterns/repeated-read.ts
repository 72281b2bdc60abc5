import { stepsWithNullAtBreaks } from '../tasks/repeats.ts';
import type { Task, TaskStep } from '../tasks/task.ts';
import { type Antipattern, type Hit, hitOverLimit } from './antipattern.ts';
import { isFileReadStep } from './file-reads.ts';

/** Log files keep growing, so rereading one is polling. */
const LOG_FILE_EXTENSION_REGEX = /\.(?:log|output|out)\b/;

function findHits(task: Task, { limit }: { limit: number }): Hit[] {
  const runs: TaskStep[][] = [];
  const openRuns = new Map<string, TaskStep[]>();
  for (const step of stepsWithNullAtBreaks(task)) {
    if (step === null || step.changes.length > 0 || step.lacksSubAgentLog) openRuns.clear();
    if (step === null || !isFileReadStep(step) || LOG_FILE_EXTENSION_REGEX.test(step.description)) continue;
    const call = `${step.thread} ${step.signature}`;
    const earlier = openRuns.get(call);
    // A formatter or a checkout can change a file without an edit step, so start again if the output differs.
    const reads = earlier?.[0]?.output === step.output ? earlier : [];
    if (reads.length === 0) runs.push(reads);
    reads.push(step);
    openRuns.set(call, reads);
  }
  return runs.flatMap((reads) => {
    const message = `the same range was read ${reads.length} times with no edit in between`;
    return hitOverLimit(reads, limit, reads[0]?.description ?? '', message);
  });
}

export const repeatedRead: Antipattern<{ limit: number }> = {
  id: 'repeated_read',
  title: 'kept rereading a file',
  advice: 'Tell the agent to work from what it has already read, and to start a fresh session when it loses track.',
  rule: 'Work from what you have already read. Read a file again only after it has changed.',
  defaults: { limit: 2 },
  detect: findHits,
};
