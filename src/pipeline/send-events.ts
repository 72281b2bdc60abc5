import { resolve } from 'node:path';
import { causeOf, EndpointError } from '../base/errors.ts';
import { outOf } from '../base/excerpt.ts';
import { inParts } from '../base/group.ts';
import { loadSettings } from '../config/settings.ts';
import { Collector } from '../endpoint/collector.ts';
import type { CommonOptions } from './workspace.ts';

/** With six events a row, a request stays well under the 1 MB that many proxies allow. */
const ROWS_A_REQUEST = 100;

export function collectorAt(
  endpoint: string,
  { settings = {}, env = process.env, cwd = '.' }: CommonOptions,
): Collector {
  return new Collector(endpoint, loadSettings(settings, env, resolve(cwd)).timeout_seconds, env);
}

/** In order, so that a run that fails can say how far it got. */
export async function sendRows<Row>(
  rows: Row[],
  requestOf: (some: Row[]) => object,
  collector: Collector,
  { onProgress }: CommonOptions,
): Promise<void> {
  let sent = 0;
  for (const part of inParts(rows, Math.ceil(rows.length / ROWS_A_REQUEST))) {
    onProgress?.(sent, rows.length, 'Sending');
    await collector.send(JSON.stringify(requestOf(part))).catch((error) => {
      throw sent === 0
        ? error
        : new EndpointError(`${causeOf(error)} (the first ${outOf(sent, rows.length)} were sent)`);
    });
    sent += part.length;
  }
}
