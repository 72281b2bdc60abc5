import { workerData } from 'piscina';
import { createReceiptReader } from '../receipt-files.ts';
import { type CompressedPack, packSessions } from '../view/html/packs.ts';
import type { PageWorkerData, PageWorkerRequest } from './session-packs.ts';

const { settings, target, folders }: PageWorkerData = workerData;
const readReceipt = createReceiptReader(settings);

export default function packBatch(batch: PageWorkerRequest): Promise<CompressedPack[]> {
  return packSessions(
    batch.map(({ id, file }) => ({ id, load: () => readReceipt(file) })),
    target,
    folders,
  );
}
