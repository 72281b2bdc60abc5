import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { IntentWorkPair } from '../scoring/probe-scale.ts';
import { type Exemplar, SIGNALS } from '../signals/signal.ts';
import { packageFileUrl } from './package-files.ts';

/** Data files are read from `src/`, so the build does not need to copy them. */
function dataFilePath(path: string): string {
  return fileURLToPath(packageFileUrl(`src/${path}`));
}

export const NGRAM_RARITY_FILE: string = dataFilePath('embedding/rarity.bin');
export const CLASSIFIER_FILE: string = dataFilePath('signals/classifier.bin');
export const EXEMPLAR_FOLDER: string = dataFilePath('signals/exemplars');

/** Reads `<signal>.txt` for each signal, with one exemplar per line. */
export function readExemplars(folder: string): Exemplar[] {
  return SIGNALS.flatMap((signal) => {
    const path = join(folder, `${signal}.txt`);
    const lines = existsSync(path) ? readFileSync(path, 'utf8').split('\n') : [];
    return lines.map((line) => ({ text: line.trim(), signal })).filter(({ text }) => text !== '');
  });
}

/** Each line is a request and a summary of the matching work, separated by ` | `. */
export function readSimilarityProbes(): IntentWorkPair[] {
  const lines = readFileSync(dataFilePath('scoring/probes.txt'), 'utf8').trim().split(/\r?\n/);
  return lines.map((line) => line.split(' | ')).map(([intent = '', work = '']) => ({ intent, work }));
}
