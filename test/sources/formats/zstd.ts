const MAGIC_AND_HEADER = Buffer.from('28b52ffd0058', 'hex');
const LARGEST_BLOCK = 1 << 17;

function blockHeader(size: number, type: number, isLast: boolean): Buffer {
  const header = Buffer.alloc(3);
  header.writeUIntLE((size << 3) | (type << 1) | Number(isLast), 0, 3);
  return header;
}

/** Node 20 cannot compress with zstd, so this wraps the content in an uncompressed (raw) block. See RFC 8878. */
export function asZstd(content: Buffer): Buffer {
  return Buffer.concat([MAGIC_AND_HEADER, blockHeader(content.length, 0, true), content]);
}

/** A run-length encoded frame: each four-byte block expands to 128 KiB. */
export function zstdBomb(blocks: number, byte: string): Buffer {
  const block = (at: number) => [blockHeader(LARGEST_BLOCK, 1, at === blocks - 1), Buffer.from(byte)];
  return Buffer.concat([MAGIC_AND_HEADER, ...Array.from({ length: blocks }, (_, at) => block(at)).flat()]);
}
