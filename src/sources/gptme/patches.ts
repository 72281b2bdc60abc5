import { asObjects, asText, type JsonObject, parseJson } from '../../base/json.ts';
import type { LoggedCall } from '../chat/conversation.ts';
import { spansBetween } from '../tags.ts';

interface Replacement {
  old: string | undefined;
  new: string | undefined;
}

interface FilePatch {
  path: string;
  replacements: Replacement[];
}

const PATH_HEADER_REGEX = /^=== PATH: (.+) ===\r?$/m;

export function parseReplacements(patch: string): Replacement[] {
  return [...spansBetween(patch, '<<<<<<< ORIGINAL\n', '>>>>>>> UPDATED')].map(({ inner }) => {
    const [old, replacement] = inner.split(/^=======\n/m);
    return { old, new: replacement };
  });
}

/** The paths are in a list of patches, in headers between the hunks, or after the fence's label with one hunk each. */
function listFilePatches({ patches, argument, code }: JsonObject): FilePatch[] {
  if (patches !== undefined)
    return asObjects(typeof patches === 'string' ? parseJson(patches) : patches).map(({ path, patch }) => ({
      path: asText(path),
      replacements: parseReplacements(asText(patch)),
    }));
  const [body = '', ...sections] = asText(code).split(PATH_HEADER_REGEX);
  if (sections.length > 0)
    return sections.flatMap((path, at) =>
      at % 2 === 0 ? { path, replacements: parseReplacements(sections[at + 1] ?? '') } : [],
    );
  const replacements = parseReplacements(body);
  const paths = asText(argument).match(/\S+/g) ?? [];
  return paths.map((path, at) => ({ path, replacements: replacements.slice(at, at + 1) }));
}

function toPatchSection({ path, replacements }: FilePatch): string[] {
  const marked = (sign: string, text: string = ''): string[] =>
    text === ''
      ? []
      : text
          .replace(/\n$/, '')
          .split('\n')
          .map((line) => sign + line);
  return [
    `*** Update File: ${path}`,
    ...replacements.flatMap((each) => ['@@', ...marked('-', each.old), ...marked('+', each.new)]),
  ];
}

/** Restates the input of `patch_many` and `hashline_edit` in the terms of other agents' edit tools. */
export function withEditInput(call: LoggedCall): LoggedCall {
  const { name, input } = call;
  if (name === 'patch_many')
    return { ...call, input: { patch: listFilePatches(input).flatMap(toPatchSection).join('\n') } };
  return name === 'hashline_edit'
    ? { ...call, input: { path: input.path ?? input.argument, content: input.code } }
    : call;
}
