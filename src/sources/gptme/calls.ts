import { asObject, asText, type JsonObject, parseJson } from '../../base/json.ts';
import { findFencedBlocks, parseTaggedCalls } from '../chat/calls-in-text.ts';
import type { LoggedCall } from '../chat/conversation.ts';
import { spansBetween, withoutSpans, withoutTagBlocks } from '../tags.ts';

/** gptme runs only code blocks with one of these labels. */
const RUNNABLE_FENCE_LABEL_REGEX =
  /^(?:shell|ipython|save|append|patch|morph|read|tmux|gh|todo\w*|complete|choice|form)$/;
const NATIVE_CALL_START_REGEX = /^@([\w.-]+)\(([^)\n]{0,200})\): (?=\{)/gm;

function buildToolInput(tool: string, argument: string, body: string): JsonObject {
  if (tool === 'shell') return { command: body };
  if (tool === 'read') return { path: argument || body.trim() };
  if (tool === 'patch') return { path: argument, patch: body };
  return /^(?:save|append|morph)$/.test(tool) ? { path: argument, content: body } : { argument, code: body };
}

function buildLoggedCall(id: string | null, name: string | null, { patch, ...input }: JsonObject): LoggedCall {
  if (patch === undefined) return { id, name, input };
  const edits = [...spansBetween(asText(patch), '<<<<<<< ORIGINAL\n', '>>>>>>> UPDATED')].map(({ inner }) => {
    const [old, replacement] = inner.split(/^=======\n/m);
    return { old, new: replacement };
  });
  return { id, name, input: { ...input, edits } };
}

function parseXmlCalls(text: string): LoggedCall[] {
  return [...spansBetween(text, '<tool-use>', '</tool-use>')].flatMap(({ inner }) => {
    const [opening = '', tool = '', argument = ''] =
      /^\s*<([\w-]{1,80})(?: \w{1,80}=["']([^"']*)["'])?[^>]*>/.exec(inner) ?? [];
    const body = inner.slice(opening.length, inner.lastIndexOf(`</${tool}>`)).trim();
    return tool ? [buildLoggedCall(null, tool, buildToolInput(tool, argument, body))] : [];
  });
}

/** gptme's tool calls are inside the reply, in one of three syntaxes. This separates them from the reply's text. */
export function splitTextAndCalls(content: string): { text: string; calls: LoggedCall[] } {
  const reply = ['think', 'thinking'].reduce(withoutTagBlocks, content);
  const native = [...reply.matchAll(NATIVE_CALL_START_REGEX)];
  if (native.length > 0) {
    const calls = native.map((match, at) => {
      const rest = reply.slice(match.index + match[0].length, native[at + 1]?.index);
      const input = parseJson(rest.slice(0, rest.lastIndexOf('}') + 1)) ?? parseJson(rest.split('\n')[0] ?? '');
      return buildLoggedCall(match[2] ?? null, match[1] ?? null, asObject(input));
    });
    return { text: reply.slice(0, native[0]?.index).trim(), calls };
  }

  const calls = [
    ...parseXmlCalls(reply),
    ...parseTaggedCalls(reply, 'invoke').map(({ name, input }) => buildLoggedCall(null, name, input)),
  ];
  const prose = withoutSpans(withoutTagBlocks(reply, 'tool-use'), '<function_calls>', '</function_calls>');
  let text = '';
  let from = 0;
  for (const { label, body, start, end } of findFencedBlocks(prose)) {
    const [tool = '', ...words] = label.split(' ');
    if (!RUNNABLE_FENCE_LABEL_REGEX.test(tool)) continue;
    calls.push(buildLoggedCall(null, tool, buildToolInput(tool, words.join(' '), body)));
    text += prose.slice(from, start);
    from = end;
  }
  return { text: (text + prose.slice(from)).trim(), calls };
}
