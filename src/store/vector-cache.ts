import { digest } from '../base/digest.ts';
import { denseVector, type Embedder, type Vector, ZERO_VECTOR } from '../embedding/embedder.ts';
import type { CacheDatabase } from './cache-database.ts';

interface VectorRow {
  indices: Buffer;
  weights: Buffer;
}

export interface CachedEmbedderOptions {
  /** Each batch is saved as soon as it is embedded, so that a failure does not lose earlier batches. */
  batchSize?: number;
  /** The transcript that the texts come from, so that forgetting it also deletes their vectors. */
  source?: string;
  onProgress?: (done: number, total: number) => void;
}

function bytesOf(array: Uint32Array | Float32Array): Buffer {
  return Buffer.from(array.buffer, array.byteOffset, array.byteLength);
}

/**
 * Dense vectors are stored without indices. The bytes are copied because SQLite's buffers may not be aligned for typed
 * arrays.
 */
function decodeVector({ indices, weights }: VectorRow): Vector {
  const values = new Float32Array(new Uint8Array(weights).buffer);
  return indices.length === 0
    ? denseVector(values)
    : { indices: new Uint32Array(new Uint8Array(indices).buffer), values };
}

function encodeVector({ indices, values }: Vector): VectorRow {
  const isDense = indices.at(-1) === indices.length - 1;
  return { indices: isDense ? Buffer.alloc(0) : bytesOf(indices), weights: bytesOf(values) };
}

/** Wraps an embedder with a persistent cache, so that each text is embedded only once. */
export function cachedEmbedder(
  embedder: Embedder,
  cache: CacheDatabase,
  options: CachedEmbedderOptions = {},
): Embedder {
  const { batchSize = Number.POSITIVE_INFINITY, source, onProgress } = options;
  const sourceDigest = source === undefined ? null : digest(source);
  return {
    id: embedder.id,
    async embed(texts: string[]): Promise<Vector[]> {
      const vectors = new Map<string, Vector>();
      cache.use((database) => {
        const select = database.prepare<[string, string], VectorRow>(
          'SELECT indices, weights FROM vectors WHERE embedder = ? AND text_digest = ?',
        );
        database.transaction(() => {
          for (const text of texts) {
            const row = select.get(embedder.id, digest(text));
            if (row) vectors.set(text, decodeVector(row));
          }
        })();
      });
      const missing = [...new Set(texts)].filter((text) => !vectors.has(text));
      for (let done = 0; done < missing.length; done += batchSize) {
        onProgress?.(done, missing.length);
        const batch = missing.slice(done, done + batchSize);
        const embedded = await embedder.embed(batch);
        for (const [at, text] of batch.entries()) vectors.set(text, embedded[at] ?? ZERO_VECTOR);
        cache.tryWrite((database) => {
          const insert = database.prepare('INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?, ?)');
          for (const text of batch) {
            const { indices, weights } = encodeVector(vectors.get(text) ?? ZERO_VECTOR);
            insert.run(embedder.id, digest(text), indices, weights, sourceDigest);
          }
        });
      }
      return texts.map((text) => vectors.get(text) ?? ZERO_VECTOR);
    },
  };
}

/** The dimension of this embedder's cached vectors. Null if none are cached. */
export function cachedVectorLength(cache: CacheDatabase, embedder: string): number | null {
  const bytes = cache.use((database) =>
    database
      .prepare<[string], number>(
        'SELECT length(weights) FROM vectors WHERE embedder = ? AND length(weights) > 0 LIMIT 1',
      )
      .pluck()
      .get(embedder),
  );
  return bytes === undefined ? null : bytes / Float32Array.BYTES_PER_ELEMENT;
}

/** A vector reveals a lot about its text, so it is deleted when the session is forgotten. */
export function deleteTranscriptVectors(cache: CacheDatabase, source: string): void {
  cache.use((database) => database.prepare('DELETE FROM vectors WHERE source_digest = ?').run(digest(source)));
}

/** Caches parameters that were fitted on cached vectors. `key` must cover every input of the fit. */
export async function loadOrFitWeights(
  cache: CacheDatabase,
  key: string,
  fit: () => Promise<Float32Array>,
): Promise<Float32Array> {
  const stored = cache.use((database) =>
    database.prepare<[string], Buffer>('SELECT numbers FROM fits WHERE key = ?').pluck().get(key),
  );
  if (stored) return new Float32Array(new Uint8Array(stored).buffer);
  const numbers = await fit();
  cache.tryWrite((database) =>
    database.prepare('INSERT OR REPLACE INTO fits VALUES (?, ?)').run(key, bytesOf(numbers)),
  );
  return numbers;
}
