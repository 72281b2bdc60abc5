import { asObject, asText, type JsonObject, parseJson } from '../../base/json.ts';
import { findFencedBlocks, parseTaggedCalls } from '../chat/calls-in-text.ts';
import type { LoggedCall, TextAndCalls } from '../chat/conversation.ts';
import { spansBetween, withoutSpans, withoutTagBlocks } from '../tags.ts';
import { parseReplacements, withEditInput } from './patches.ts';

/** gptme runs only code blocks with one of these labels. */
const RUNNABLE_FENCE_LABEL_REGEX =
  /^(?:shell|ipython|save|append|patch|morph|read|tmux|gh|todo\w*|complete|choice|form)$/;
const NEWER_FENCE_LABEL_REGEX = /^(?:patch_many|hashline_edit)$/;
const NATIVE_CALL_START_REGEX = /^@([\w.-]+)\(([^)\n]{0,200})\): (?=\{)/gm;

function buildToolInput(tool: string, argument: string, body: string): JsonObject {
  if (tool === 'shell') return { command: body };
  if (tool === 'read') return { path: argument || body.trim() };
  if (tool === 'patch') return { path: argument, patch: body };
  return /^(?:save|append|morph)$/.test(tool) ? { path: argument, content: body } : { argument, code: body };
}

function buildLoggedCall(id: string | null, name: string | null, { patch, ...input }: JsonObject): LoggedCall {
  if (patch === undefined) return { id, name, input };
  return { id, name, input: { ...input, edits: parseReplacements(asText(patch)) } };
}

function parseXmlCalls(text: string): LoggedCall[] {
  return [...spansBetween(text, '<tool-use>', '</tool-use>')].flatMap(({ inner }) => {
    const [opening = '', tool = '', argument = ''] =
      /^\s*<([\w-]{1,80})(?: \w{1,80}=["']([^"']*)["'])?[^>]*>/.exec(inner) ?? [];
    const body = inner.slice(opening.length, inner.lastIndexOf(`</${tool}>`)).trim();
    return tool ? [buildLoggedCall(null, tool, buildToolInput(tool, argument, body))] : [];
  });
}

function splitTextAndCalls(content: string, isRunnable: (label: string) => boolean): TextAndCalls {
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
    if (!isRunnable(tool)) continue;
    calls.push(buildLoggedCall(null, tool, buildToolInput(tool, words.join(' '), body)));
    text += prose.slice(from, start);
    from = end;
  }
  return { text: (text + prose.slice(from)).trim(), calls };
}

/**
 * gptme's tool calls are inside the reply, in one of three syntaxes. This separates them from the reply's text. The
 * response's id comes from `forId`, which leaves the newer tools as text, so that stored sessions keep their ids.
 */
export function parseReply(content: string): TextAndCalls & { forId: TextAndCalls } {
  const isOlder = (label: string): boolean => RUNNABLE_FENCE_LABEL_REGEX.test(label);
  const { text, calls } = splitTextAndCalls(content, (label) => isOlder(label) || NEWER_FENCE_LABEL_REGEX.test(label));
  const hasNewer = calls.some(({ name }) => NEWER_FENCE_LABEL_REGEX.test(name ?? ''));
  return {
    text,
    calls: calls.map(withEditInput),
    forId: hasNewer ? splitTextAndCalls(content, isOlder) : { text, calls },
  };
}
