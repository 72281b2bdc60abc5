import { asText, type JsonObject, parseJson } from '../../base/json.ts';
import { endOfString } from '../input/json-text.ts';

const TOOL_CALL_REGEX = /\btools\.(\w+)\(/g;
const COMMAND_KEY_REGEX = /\b(?:cmd|command)["']?\s{0,4}:\s{0,40}(?=["'`])/;
const WORKDIR_KEY_REGEX = /\bworkdir["']?\s{0,4}:\s{0,40}(?=["'`])/;
const PATCH_START_REGEX = /["'`]\*\*\* Begin Patch/g;

function parseStringLiteralAt(script: string, at: number): string {
  const literal = script.slice(at, Math.max(at, endOfString(script, at)));
  const unescaped = (): string => literal.slice(1, -1).replace(/\\(.)/gs, (_, next) => (next === 'n' ? '\n' : next));
  return asText(literal.startsWith('"') && parseJson(literal)) || unescaped();
}

/** In "code mode" the model writes a script that calls the tools. We never run it, so we see only literal arguments. */
export function parseCallsInScript(script: string): { name: string; input: JsonObject }[] {
  const calls = [...script.matchAll(TOOL_CALL_REGEX)];
  const patches = script.matchAll(PATCH_START_REGEX);
  return calls.map((call, at) => {
    const name = call[1] ?? '';
    const source = script.slice(call.index, calls[at + 1]?.index);
    if (name === 'apply_patch') {
      const patch = patches.next().value;
      return { name, input: { input: patch ? parseStringLiteralAt(script, patch.index) : source } };
    }
    const command = COMMAND_KEY_REGEX.exec(source);
    const folder = WORKDIR_KEY_REGEX.exec(source);
    const after = ({ 0: key, index }: RegExpExecArray): string => parseStringLiteralAt(source, index + key.length);
    if (command) return { name, input: { cmd: after(command), ...(folder && { workdir: after(folder) }) } };
    return { name, input: { source, session_id: /\bsession_id["']?: ?(\d+)/.exec(source)?.[1] } };
  });
}
