import { digest } from '../base/digest.ts';
import { type Embedder, type Vector, ZERO_VECTOR } from '../embedding/embedder.ts';
import type { Database } from './database.ts';

interface Row {
  indices: Buffer;
  weights: Buffer;
}

function bytesOf(array: Uint32Array | Float32Array): Buffer {
  return Buffer.from(array.buffer, array.byteOffset, array.byteLength);
}

/** The copies give the typed arrays the alignment that SQLite's buffers lack. */
function vectorOf({ indices, weights }: Row): Vector {
  return {
    indices: new Uint32Array(new Uint8Array(indices).buffer),
    values: new Float32Array(new Uint8Array(weights).buffer),
  };
}

/** The same embedder, computing each text's vector once for good. */
export function cachedEmbedder(embedder: Embedder, cache: Database): Embedder {
  const select = cache.prepare<[string, string], Row>(
    'SELECT indices, weights FROM vectors WHERE embedder = ? AND text_digest = ?',
  );
  const insert = cache.prepare('INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?)');
  return {
    id: embedder.id,
    scale: embedder.scale,
    async embed(texts: string[]): Promise<Vector[]> {
      const vectors = new Map<string, Vector>();
      cache.transaction(() => {
        for (const text of texts) {
          const row = select.get(embedder.id, digest(text));
          if (row) vectors.set(text, vectorOf(row));
        }
      })();
      const missing = [...new Set(texts)].filter((text) => !vectors.has(text));
      if (missing.length > 0) {
        const made = await embedder.embed(missing);
        cache
          .transaction(() => {
            for (const [at, text] of missing.entries()) {
              const vector = made[at] ?? ZERO_VECTOR;
              insert.run(embedder.id, digest(text), bytesOf(vector.indices), bytesOf(vector.values));
              vectors.set(text, vector);
            }
          })
          .immediate();
      }
      return texts.map((text) => vectors.get(text) ?? ZERO_VECTOR);
    },
  };
}
