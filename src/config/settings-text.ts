import { applyEdits, type JSONPath, modify, parse, printParseErrorCode, visit } from 'jsonc-parser';
import { UserError } from '../base/errors.ts';

const SYNTAX = { allowTrailingComma: true, allowEmptyContent: true };
const DEEPEST_NESTING = 20;

const SLIPS: Record<string, string> = {
  InvalidEscapeCharacter: 'a single backslash; double it, or use / in a path',
  InvalidUnicode: 'a single backslash; double it, or use / in a path',
  InvalidSymbol: 'a word or sign that JSON does not have; text goes in double quotes',
  PropertyNameExpected: 'a key in double quotes is missing; a decimal takes a point, not a comma',
  CommaExpected: 'a comma is missing',
};

/** A space in place of a byte order mark keeps every offset as it is. */
function withoutMark(text: string): string {
  return text.replace(/^\ufeff/, ' ');
}

/** JSON with comments and trailing commas. A key that is there twice is refused, as one of its values would be lost. */
export function parseSettings(text: string): unknown {
  const keys: Set<string>[] = [];
  const refuse = (line: number, slip: string): never => {
    throw new UserError(`line ${line + 1}: ${slip}`);
  };
  const open = (_offset: number, _length: number, line: number): void => {
    if (keys.push(new Set()) > DEEPEST_NESTING)
      refuse(line, `nested more than ${DEEPEST_NESTING} levels deep, which is the limit`);
  };
  visit(
    withoutMark(text),
    {
      onObjectBegin: open,
      onArrayBegin: open,
      onObjectEnd: () => keys.pop(),
      onArrayEnd: () => keys.pop(),
      onObjectProperty(key, _offset, _length, line) {
        if (keys.at(-1)?.has(key)) refuse(line, `"${key}" is there twice; make one of the two`);
        if (key === '__proto__') refuse(line, `unknown key "${key}"`);
        keys.at(-1)?.add(key);
      },
      onError(error, _offset, _length, line) {
        const name = printParseErrorCode(error);
        refuse(line, `not valid JSON: ${SLIPS[name] ?? name.replace(/\B[A-Z]/g, ' $&').toLowerCase()}`);
      },
    },
    SYNTAX,
  );
  const value = parse(withoutMark(text), [], SYNTAX);
  return value === undefined ? {} : value;
}

/** Changes one value, or with `undefined` removes it. The rest keeps its layout and its comments. */
export function withValue(text: string, path: JSONPath, value: unknown): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: indent[0] === ' ', tabSize: indent.length };
  return applyEdits(text, modify(withoutMark(text), path, value, { formattingOptions }));
}
