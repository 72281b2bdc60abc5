import type { Format } from './format.ts';
import { findRecord, readStart } from './json-lines.ts';
import { FORMATS } from './registry.ts';

export type Identity =
  | { kind: 'transcript'; format: Format }
  | { kind: 'metrics' }
  /** `damaged` marks a file that was probably meant as a log, as against one that is simply something else. */
  | { kind: 'other'; cause: string; damaged: boolean };

const START_BYTES = 4096;
const LINES_TO_RECOGNISE = 500;
const NOT_A_TRANSCRIPT = 'not a transcript that obs reads (Claude Code or chat, one JSON object a line)';

/** Tells what a file is from its content. */
export function identify(path: string): Identity {
  const start = readStart(path, START_BYTES).trimStart();
  if (/^\{\s*"schema_version":\s*\d+,\s*"session_id"/.test(start)) return { kind: 'metrics' };
  if (/^(?:\[\s*[[{"\]\d]|\{[ \t\r]*\n)/.test(start) && !/^\{"/m.test(start.slice(1))) {
    return { kind: 'other', cause: `a JSON document of another kind, ${NOT_A_TRANSCRIPT}`, damaged: false };
  }

  let format: Format | undefined;
  let sawJson = false;
  if (start.includes('{') || path.endsWith('.jsonl')) {
    findRecord(path, LINES_TO_RECOGNISE, (record) => {
      sawJson = true;
      format = FORMATS.find((candidate) => candidate.recognises(record));
      return format !== undefined;
    });
  }
  if (format) return { kind: 'transcript', format };
  if (sawJson) return { kind: 'other', cause: `JSON of another kind, ${NOT_A_TRANSCRIPT}`, damaged: false };
  if (start === '') return { kind: 'other', cause: 'the file is empty', damaged: false };
  const isBinary = start.includes('\0') || start.includes('\ufffd');
  const cause = isBinary ? 'a binary file, or text that is not UTF-8' : `no line is a JSON object: ${NOT_A_TRANSCRIPT}`;
  return { kind: 'other', cause, damaged: path.endsWith('.jsonl') };
}
