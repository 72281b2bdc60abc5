import { resolve } from 'node:path';
import { digest } from '../../base/digest.ts';
import { EndpointError, errorMessageOf } from '../../base/errors.ts';
import { formatCountOutOf } from '../../base/excerpt.ts';
import { splitEvenly } from '../../base/group.ts';
import { dataFolder } from '../../config/locations.ts';
import { loadSettings } from '../../config/settings.ts';
import { OtlpCollectorClient } from '../../endpoint/collector.ts';
import { loadSentScoreHashes, recordSentScores } from '../../store/sent-scores.ts';
import { packageVersion } from '../../workspace/package-files.ts';
import type { CommonOptions } from '../../workspace/workspace.ts';

/** At six events per row, a request stays well under the 1 MB limit of many proxies. */
const ROWS_PER_REQUEST = 100;

export function openCollector(
  endpoint: string,
  { settings = {}, env = process.env, cwd = '.' }: CommonOptions,
): OtlpCollectorClient {
  return new OtlpCollectorClient(endpoint, loadSettings(settings, env, resolve(cwd)).timeout_seconds, env);
}

/** Sends the rows that are new or changed for this collector, in order. Returns how many were sent. */
export async function sendRows<Row>(
  all: Row[],
  requestOf: (some: Row[], version: string) => object,
  collector: OtlpCollectorClient,
  { onProgress, env = process.env, resend }: CommonOptions & { resend?: boolean },
): Promise<number> {
  const [folder, name] = [dataFolder(env), digest(collector.url)];
  const digestOf = (row: Row): string => digest(JSON.stringify(requestOf([row], '')));
  const known = resend ? new Set() : loadSentScoreHashes(folder, name);
  const rows = all.filter((row) => !known.has(digestOf(row)));
  let sent = 0;
  for (const part of splitEvenly(rows, Math.ceil(rows.length / ROWS_PER_REQUEST))) {
    onProgress?.(sent, rows.length, 'Sending');
    await collector.send(JSON.stringify(requestOf(part, packageVersion()))).catch((error) => {
      throw sent === 0
        ? error
        : new EndpointError(`${errorMessageOf(error)} (the first ${formatCountOutOf(sent, rows.length)} were sent)`);
    });
    recordSentScores(folder, name, part.map(digestOf));
    sent += part.length;
  }
  return sent;
}
