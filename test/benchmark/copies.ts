import { createHash } from 'node:crypto';
import { appendFileSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const IDS =
  /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<=\b(?:msg|req|toolu)_)\w{12,}|(?<=agent-|"agentId":"|agentId: )[0-9a-f]{7,17}\b/g;

/** Every id becomes another of the same shape, so that nothing in one copy counts as a repeat of another. */
export function withFreshIds(text: string, copy: number): string {
  return text.replace(IDS, (id) => {
    const hex = createHash('sha512').update(`${copy} ${id}`).digest('hex');
    return id.replace(/[^-]/g, (_, at) => hex[at % hex.length]);
  });
}

export function filesUnder(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => statSync(join(folder, name)).isFile())
    .sort();
}

/** Lays the copies out as Claude Code's own folder, and returns their size in bytes. */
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

/** One session of at least this size: the given transcript again and again, each time with fresh ids. */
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
