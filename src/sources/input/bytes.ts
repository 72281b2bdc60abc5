import { closeSync, fstatSync, openSync, readSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { errorMessageOf, UserError } from '../../base/errors.ts';
import { checkDeclaredSize, checkDecompressedSize, RATIO_CHECK_THRESHOLD_BYTES } from './limits.ts';

// Reads start small, because identifying a file's format needs only its first lines.
const FIRST_CHUNK_BYTES = 1 << 13;
const MAX_CHUNK_BYTES = 1 << 19;
/** A kilobyte of zstd can expand to 32 MiB, and the size limit is checked only between slices. */
const COMPRESSED_SLICE_BYTES = 1 << 10;

/** Buffers are reused, because allocating one for every file costs more than reading the file. */
const spareBuffers: Buffer[] = [];
const requireModule = createRequire(import.meta.url);

type Decompressor = new (onData: (data: Uint8Array) => void) => { push(data: Uint8Array, isLast: boolean): void };

/** `node:zlib` cannot stream without a callback, and has no zstd before Node 22. */
const COMPRESSION_FORMATS: { name: string; magic: string; loadDecompressor(): Decompressor }[] = [
  { name: 'gzip', magic: '1f8b', loadDecompressor: () => requireModule('fflate').Gunzip },
  { name: 'zstd', magic: '28b52ffd', loadDecompressor: () => requireModule('fzstd').Decompress },
];

type CompressionFormat = (typeof COMPRESSION_FORMATS)[number];

export class DamagedCompressionError extends UserError {}

function* decompress(
  chunks: Iterable<Buffer>,
  compression: CompressionFormat,
  size: number,
  declaredSize: number,
): Generator<Buffer> {
  const pieces: Buffer[] = [];
  let bytesOut = 0;
  const decompressor = new (compression.loadDecompressor())((data) => {
    bytesOut += data.length;
    pieces.push(Buffer.from(data));
  });
  const push = (slice: Uint8Array, isLast: boolean): Buffer[] => {
    try {
      decompressor.push(slice, isLast);
    } catch (error) {
      throw new DamagedCompressionError(
        `a ${compression.name} file that is damaged or cut short (${errorMessageOf(error)})`,
      );
    }
    checkDecompressedSize(bytesOut, size);
    // Do not check earlier, because discovery also reads the start of unrelated archives.
    if (bytesOut > RATIO_CHECK_THRESHOLD_BYTES) checkDeclaredSize(declaredSize);
    return pieces.splice(0);
  };
  for (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += COMPRESSED_SLICE_BYTES)
      yield* push(Uint8Array.from(chunk.subarray(at, at + COMPRESSED_SLICE_BYTES)), false);
  }
  yield* push(new Uint8Array(), true);
}

function decompressFile(file: number, chunks: Iterable<Buffer>, compression: CompressionFormat): Generator<Buffer> {
  const { size } = fstatSync(file);
  // A complete gzip file ends with the decompressed size of its last member, modulo 4 GiB.
  const declaredSize = compression.name === 'gzip' && size >= 4 ? readRange(file, size - 4, 4).readUInt32LE() : 0;
  return decompress(chunks, compression, size, declaredSize);
}

/** Yields the bytes, decompressed if necessary, within the same limits as a file. */
export function decompressBytes(bytes: Buffer): Iterable<Buffer> {
  const compression = detectCompression(bytes);
  return compression ? decompress([bytes], compression, bytes.length, 0) : [bytes];
}

export function detectCompression(start: Buffer): CompressionFormat | undefined {
  return COMPRESSION_FORMATS.find(({ magic }) => start.toString('hex', 0, magic.length / 2) === magic);
}

/** Opens a file for reading. Anything else is refused: a pipe would block, and a device might never end. */
export function openRegularFile(path: string): number {
  const stats = statSync(path);
  if (!stats.isFile()) throw new UserError(stats.isDirectory() ? 'is a folder' : 'not a regular file');
  return openSync(path, 'r');
}

/** Returns fewer bytes if the file ends first. */
export function readRange(file: number, start: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, readSync(file, bytes, 0, length, start));
}

/** Yields a file's content, decompressed if necessary. Each chunk is overwritten by the next. */
export function* readChunks(path: string): Generator<Buffer> {
  const file = openRegularFile(path);
  const buffer = spareBuffers.pop() ?? Buffer.allocUnsafe(MAX_CHUNK_BYTES);
  const next = (size: number): Buffer => buffer.subarray(0, readSync(file, buffer, 0, size, null));
  function* from(first: Buffer): Generator<Buffer> {
    for (let chunk = first; chunk.length > 0; chunk = next(Math.min(8 * chunk.length, buffer.length))) yield chunk;
  }
  try {
    const first = next(FIRST_CHUNK_BYTES);
    const compression = detectCompression(first);
    yield* compression ? decompressFile(file, from(first), compression) : from(first);
  } finally {
    spareBuffers.push(buffer);
    closeSync(file);
  }
}

/** The first few thousand characters. */
export function readFileStartText(path: string): string {
  for (const chunk of readChunks(path)) {
    if (chunk.length > 0) return new TextDecoder().decode(chunk.subarray(0, FIRST_CHUNK_BYTES));
  }
  return '';
}
