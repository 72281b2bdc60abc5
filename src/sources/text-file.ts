import { readFileSync, statSync } from 'node:fs';
import { errorMessageOf, UserError } from '../base/errors.ts';

export const MIB: number = 1 << 20;

/** The default size limit for a file that is read whole. */
export const MAX_TEXT_BYTES: number = 128 * MIB;

const DECODER = new TextDecoder('utf-8', { fatal: true });
const BOM_KEEPING_DECODER = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

export function checkSizeLimit(bytes: number, limit: number): void {
  if (bytes > limit) throw new UserError(`larger than ${limit / MIB} MiB, which is the limit`);
}

/** Throws on invalid UTF-8. Drops the byte order mark unless `keepsBom` is set, for text to be written back. */
export function decodeUtf8(bytes: Uint8Array, keepsBom: boolean = false): string {
  return (keepsBom ? BOM_KEEPING_DECODER : DECODER).decode(bytes);
}

/** Reads only regular files, because a pipe would block and a device might never end. */
export function readFileBytes(path: string, limit: number = MAX_TEXT_BYTES): Buffer {
  const stats = statSync(path);
  if (!stats.isFile()) throw new UserError(stats.isDirectory() ? 'is a folder' : 'not a regular file');
  checkSizeLimit(stats.size, limit);
  return readFileSync(path);
}

/** Reads a whole UTF-8 file, up to a size limit. Errors include the file's path. */
export function readTextFile(path: string, limit: number = MAX_TEXT_BYTES, keepsBom: boolean = false): string {
  try {
    return decodeUtf8(readFileBytes(path, limit), keepsBom);
  } catch (error) {
    throw new UserError(`${path}: ${errorMessageOf(error)}`, { cause: error });
  }
}

/** Reads all of a UTF-8 stream, such as standard input or a pipe that the user named. */
export async function readTextStream(
  stream: AsyncIterable<Uint8Array>,
  limit: number = MAX_TEXT_BYTES,
): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    checkSizeLimit(size, limit);
    chunks.push(chunk);
  }
  return decodeUtf8(Buffer.concat(chunks));
}
