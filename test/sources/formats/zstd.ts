const MAGIC_AND_HEADER = Buffer.from('28b52ffd0058', 'hex');
const LARGEST_BLOCK = 1 << 17;

function blockHeader(size: number, type: number, isLast: boolean): Buffer {
  const header = Buffer.alloc(3);
  header.writeUIntLE((size << 3) | (type << 1) | Number(isLast), 0, 3);
  return header;
}

/** Node 20 cannot compress to zstd, so this frame holds its content as it is (RFC 8878, a raw block). */
export function asZstd(content: Buffer): Buffer {
  return Buffer.concat([MAGIC_AND_HEADER, blockHeader(content.length, 0, true), content]);
}

/** One byte over and over, at four bytes for each 128 KiB. */
export function zstdBomb(blocks: number, byte: string): Buffer {
  const block = (at: number) => [blockHeader(LARGEST_BLOCK, 1, at === blocks - 1), Buffer.from(byte)];
  return Buffer.concat([MAGIC_AND_HEADER, ...Array.from({ length: blocks }, (_, at) => block(at)).flat()]);
}
