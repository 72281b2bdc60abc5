import { applyEdits, type JSONPath, modify, parse, printParseErrorCode, visit } from 'jsonc-parser';
import { UserError } from '../base/errors.ts';

const JSONC_PARSE_OPTIONS = { allowTrailingComma: true, allowEmptyContent: true };
const MAX_NESTING_DEPTH = 20;

const SYNTAX_ERROR_HINTS: Record<string, string> = {
  InvalidEscapeCharacter: 'a single backslash; double it, or use / in a path',
  InvalidUnicode: 'a single backslash; double it, or use / in a path',
  InvalidSymbol: 'an invalid word or symbol; text goes in double quotes',
  PropertyNameExpected: 'a key in double quotes is missing; a decimal takes a point, not a comma',
  CommaExpected: 'a comma is missing',
};

/** Replaces a byte order mark with a space, so that offsets do not change. */
function withoutBom(text: string): string {
  return text.replace(/^\ufeff/, ' ');
}

/**
 * Parses JSON with comments and trailing commas. Duplicate keys are an error, because one of the values would be lost.
 */
export function parseSettingsJsonc(text: string): unknown {
  const keys: Set<string>[] = [];
  const fail = (line: number, problem: string): never => {
    throw new UserError(`line ${line + 1}: ${problem}`);
  };
  const open = (_offset: number, _length: number, line: number): void => {
    if (keys.push(new Set()) > MAX_NESTING_DEPTH)
      fail(line, `nested more than ${MAX_NESTING_DEPTH} levels deep, which is the limit`);
  };
  visit(
    withoutBom(text),
    {
      onObjectBegin: open,
      onArrayBegin: open,
      onObjectEnd: () => keys.pop(),
      onArrayEnd: () => keys.pop(),
      onObjectProperty(key, _offset, _length, line) {
        if (keys.at(-1)?.has(key)) fail(line, `"${key}" appears twice; merge the two`);
        if (key === '__proto__') fail(line, `unknown key "${key}"`);
        keys.at(-1)?.add(key);
      },
      onError(error, _offset, _length, line) {
        const name = printParseErrorCode(error);
        fail(line, `not valid JSON: ${SYNTAX_ERROR_HINTS[name] ?? name.replace(/\B[A-Z]/g, ' $&').toLowerCase()}`);
      },
    },
    JSONC_PARSE_OPTIONS,
  );
  const value = parse(withoutBom(text), [], JSONC_PARSE_OPTIONS);
  return value === undefined ? {} : value;
}

/** Sets one value, or removes it if `value` is undefined. Preserves formatting and comments. */
export function setJsoncValue(text: string, path: JSONPath, value: unknown): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: indent[0] === ' ', tabSize: indent.length };
  return applyEdits(text, modify(withoutBom(text), path, value, { formattingOptions }));
}
