import { asText, type JsonObject } from '../../base/json.ts';
import type { Format } from '../format.ts';
import { readAtif } from './read.ts';
import { findRelatedTrajectoryFiles } from './references.ts';

/** The Agent Trajectory Interchange Format. */
export const atif: Format = {
  id: 'atif',
  markerRegex: /"ATIF-v/,
  recognises: (record: JsonObject): boolean => asText(record.schema_version).startsWith('ATIF-'),
  read: readAtif,
  relatedFileFinder: () => findRelatedTrajectoryFiles,
};
