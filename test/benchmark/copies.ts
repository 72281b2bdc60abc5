import { hash } from 'node:crypto';
import { appendFileSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { digest } from '../../src/base/digest.ts';
import { metricsFileName } from '../../src/metrics/file.ts';

const IDS =
  /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<=\b(?:msg|req|toolu)_)\w{12,}|(?<=agent-|"agentId":"|agentId: )[0-9a-f]{7,17}\b/g;

/** Replaces every id with a new one of the same shape, so obs does not deduplicate the copies. */
function withFreshIds(text: string, copy: number): string {
  const fresh = new Map<string, string>();
  return text.replace(IDS, (id) => {
    if (!fresh.has(id)) {
      const hex = hash('sha512', `${copy} ${id}`);
      fresh.set(
        id,
        id.replace(/[^-]/g, (_, at) => hex[at % hex.length]),
      );
    }
    return fresh.get(id) as string;
  });
}

export function filesUnder(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => statSync(join(folder, name)).isFile())
    .sort();
}

/** Writes the copies in Claude Code's folder layout, and returns their total size in bytes. */
export function writeCopies(source: string, configFolder: string, copies: number): number {
  let bytes = 0;
  for (const name of filesUnder(source)) {
    const text = readFileSync(join(source, name), 'latin1');
    for (let copy = 0; copy < copies; copy++) {
      const path = join(configFolder, 'projects', `${copy}-${withFreshIds(name, copy).replace(/\/(?=-)/, '')}`);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, withFreshIds(text, copy), 'latin1');
      bytes += text.length;
    }
  }
  return bytes;
}

/** Writes one session of at least this size by repeating the transcript with fresh ids. */
export function writeLongSession(transcript: string, path: string, bytes: number): void {
  const lines = readFileSync(transcript, 'latin1').trimEnd().split('\n');
  writeFileSync(path, '');
  for (let copy = 0, written = 0; written < bytes; copy++) {
    const fitting = lines.filter((line) => {
      written += line.length + 1;
      return written - line.length <= bytes;
    });
    appendFileSync(path, `${withFreshIds(fitting.join('\n'), copy)}\n`, 'latin1');
  }
}

/** Fills `target` with copies of the metrics files in `source`, spread evenly over the days before `end`. */
export function writeStoredCopies(source: string, target: string, count: number, days: number, end: number): void {
  const texts = filesUnder(source).map((name) => readFileSync(join(source, name), 'utf8'));
  mkdirSync(target, { recursive: true });
  for (let copy = 0; copy < count; copy++) {
    const original = texts[copy % texts.length];
    const start = Date.parse(/"started_at": "([^"]+)"/.exec(original)?.[1] ?? '');
    const shift = Math.round(end - ((copy + 1) / count) * days * 86_400_000) - start;
    const text = withFreshIds(original, copy)
      .replace(/(?<="(?:id|session_key)": ")[0-9a-f]{16}(?=")/g, (id) => digest(id, copy))
      .replace(/(?<="(?:started|ended)_at": ")[^"]+/g, (time) => new Date(Date.parse(time) + shift).toISOString());
    writeFileSync(join(target, metricsFileName(JSON.parse(text))), text);
  }
}
