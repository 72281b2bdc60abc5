import { asObject, asObjects, parseJson } from '../../base/json.ts';
import { spansBetween } from '../tags.ts';
import type { LoggedCall } from './conversation.ts';

export interface FencedBlock {
  label: string;
  body: string;
  start: number;
  end: number;
}

/** Finds the outermost fenced code blocks. A labelled fence inside a block opens a nested one, as models intend. */
export function findFencedBlocks(text: string): FencedBlock[] {
  const fences: FencedBlock[] = [];
  const open: RegExpExecArray[] = [];
  for (const match of text.matchAll(/^(`{3,})(.*)$/gm)) {
    const label = match[2]?.trim();
    if (open.length > 0 && (match[1]?.length ?? 0) < (open[0]?.[1]?.length ?? 0)) continue;
    const opening = label || open.length === 0 ? void open.push(match) : open.pop();
    if (!opening || open.length > 0) continue;
    const body = text.slice(opening.index + opening[0].length + 1, match.index - 1);
    fences.push({ label: opening[2]?.trim() ?? '', body, start: opening.index, end: match.index + match[0].length });
  }
  return fences;
}

/** `<tag=name>…</tag>` and `<tag name="name">…</tag>` */
function findNamedTags(text: string, tag: string): [name: string, body: string][] {
  return [...spansBetween(text, `<${tag}`, `</${tag}>`)].flatMap(({ inner }) => {
    const opening = /^(?:=| name=")([\w.-]+)"?>/.exec(inner);
    return opening ? [[opening[1] ?? '', inner.slice(opening[0].length)]] : [];
  });
}

export function parseTaggedCalls(text: string, tag: string): LoggedCall[] {
  return findNamedTags(text, tag).map(([name, body]) => ({
    id: null,
    name,
    input: Object.fromEntries(findNamedTags(body, 'parameter')),
  }));
}

function createShellCall(command: string): LoggedCall {
  return { id: null, name: 'bash', input: { command } };
}

/**
 * Parses tool calls written in the reply's text: OpenHands' tags, Terminus' keystrokes or mini-swe-agent's code block.
 * Any reply can contain a shell block, so call this only if a result follows.
 */
export function parseCallsInText(text: string): LoggedCall[] {
  const keystrokes = asObjects(asObject(parseJson(text)).commands).map((command) => command.keystrokes);
  if (keystrokes.length > 0) return [createShellCall(keystrokes.filter((keys) => typeof keys === 'string').join(''))];
  const tagged = parseTaggedCalls(text, 'function');
  if (tagged.length > 0) return tagged;
  const fence = findFencedBlocks(text).findLast(({ label }) => /^(?:mswea_bash_command|bash|sh)$/.test(label));
  return fence ? [createShellCall(fence.body)] : [];
}
