import { statSync } from 'node:fs';
import { groupBy } from '../base/group.ts';
import type { Transcript } from '../sources/format.ts';

function fileSize(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

/** The bytes of each transcript with its related files. Sessions in one file get equal parts of it. */
export function transcriptSizes(transcripts: Transcript[]): Map<Transcript, number> {
  const byPath = groupBy(transcripts, ({ path }) => path);
  const sizeOf = ({ path, relatedFiles }: Transcript): number =>
    relatedFiles.reduce((sum, file) => sum + fileSize(file), fileSize(path) / (byPath.get(path)?.length ?? 1));
  return new Map(transcripts.map((transcript) => [transcript, sizeOf(transcript)]));
}
