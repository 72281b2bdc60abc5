import type { Format } from './format.ts';
import { readStart } from './input/bytes.ts';
import { readRecords } from './input/records.ts';
import { FORMATS } from './registry.ts';

export type Identity =
  | { kind: 'transcript'; format: Format }
  | { kind: 'metrics' }
  /** `damaged` marks a file that was probably meant as a log, as against one that is simply something else. */
  | { kind: 'other'; cause: string; damaged: boolean; isEmptyLog?: boolean };

const LINES_TO_RECOGNISE = 500;
const RECORDS_TO_OVERRULE = 40;
const NOT_A_TRANSCRIPT = 'not a transcript in a format that obs reads';
const JSON_LINES = /\.(?:jsonl|ndjson)(?:\.gz|\.zst)?$/;
/** A CI job's log can open with other output. A program or a manual that quotes a transcript is not one. */
const MAY_BE_A_LOG = /(?:^|[\\/])[^.]+$|\.(?:jsonl?|ndjson|log|out|txt)(?:\.gz|\.zst)?$/;

function other(cause: string, damaged: boolean): Identity {
  return { kind: 'other', cause, damaged };
}

/** Null where the file holds no JSON object. */
function identityOfRecords(path: string): Identity | null {
  let identity: Identity | null = null;
  let sinceFallback = 0;
  for (const { record } of readRecords(path, { lastLine: LINES_TO_RECOGNISE })) {
    if (record === null) continue;
    if (typeof record.schema_version === 'number' && 'task_metrics' in record) return { kind: 'metrics' };
    const format = FORMATS.find((candidate) => candidate.recognises(record));
    if (format && !format.isFallback) return { kind: 'transcript', format };
    if (format) identity = { kind: 'transcript', format };
    identity ??= other(`JSON of another kind, ${NOT_A_TRANSCRIPT}`, false);
    if (identity.kind === 'transcript' && ++sinceFallback === RECORDS_TO_OVERRULE) break;
  }
  return identity;
}

/** Tells what a file is from its content. A name only decides how hard to look, and whether to complain. */
export function identify(path: string, isNamed: boolean): Identity {
  const start = readStart(path).trimStart();
  if (/^\{\s*"schema_version":\s*\d+,\s*"session_id"/.test(start)) return { kind: 'metrics' };
  const format = FORMATS.find((candidate) => candidate.recognisesFile?.(start, path));
  if (format) return { kind: 'transcript', format };

  const looksLikeJson = /^(?:\[\s*)?\{/.test(start);
  const isLines = JSON_LINES.test(path);
  const identity = looksLikeJson || isNamed || MAY_BE_A_LOG.test(path) ? identityOfRecords(path) : null;
  if (identity) return identity;
  if (start === '') return { kind: 'other', cause: 'the file is empty', damaged: false, isEmptyLog: isLines };
  if (start.includes('\0') || start.includes('\ufffd')) {
    const cause = 'a binary file, or text in an encoding such as UTF-16; save a transcript as UTF-8';
    return other(cause, isLines || path.endsWith('.json'));
  }
  if (!looksLikeJson) return other(`no line is a JSON object: ${NOT_A_TRANSCRIPT}`, isLines);
  return other('JSON that is damaged or cut short', isLines || /"(?:messages|steps|items|resourceSpans)":/.test(start));
}
