import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export interface LabelledTask {
  /** Relative to the history folder. */
  file: string;
  author: string;
  start: number;
  end: number;
  isPoor: boolean;
  faults: { kind: string; line: number }[];
}

/** The rules and features were chosen without reading these authors' sessions. */
export const SET_ASIDE_AUTHORS = ['p07', 'p08', 'p09', 'p11', 'p17', 'p18', 'p22', 'p23', 'p25', 'p28'];

function readTaskLabels(path: string): LabelledTask[] {
  const [, ...lines] = readFileSync(path, 'utf8').trim().split('\n');
  return lines.map((line) => {
    const [file, start, end, result, faults = ''] = line.split('\t');
    return {
      file,
      author: file.split('/')[0],
      start: Number(start),
      end: Number(end),
      isPoor: result !== 'good',
      faults: [...faults.matchAll(/(\w+)@(\d+)/g)].map(([, kind, at]) => ({ kind, line: Number(at) })),
    };
  });
}

/** The corpus's tasks, from sessions that were picked for pushback. */
export function corpusTasks(corpus: string): LabelledTask[] {
  return readTaskLabels(join(corpus, 'tasks.tsv'));
}

/** The tasks of every other session in the history with two or more prompts, model-labelled by the same codebook. */
export function otherTasks(): LabelledTask[] {
  return readTaskLabels(fileURLToPath(new URL('more-tasks.tsv', import.meta.url)));
}
