import { lintSource } from '@secretlint/core';
import { secretLintProfiler } from '@secretlint/profiler';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { redactPatterns } from './patterns.ts';
import { redactSpans } from './spans.ts';

// secretlint times every rule on every call and never lets go of the timings, which adds up over thousands of sessions.
secretLintProfiler.mark = (): void => {};

/**
 * A `secretlint-disable` comment quoted in a transcript must not switch detection off. The patterns have already taken
 * passwords out of URLs, and secretlint's rules for those would remove the whole address, also around a placeholder.
 */
const UNUSED_RULE = /(?:filter-comments|basicauth|database-connection-string)$/;
const SECRETLINT = {
  rules: rules.filter((rule) => !UNUSED_RULE.test(rule.meta.id)).map((rule) => ({ id: rule.meta.id, rule })),
};

/** Replaces secrets in one-line texts. They are scanned together because each call to secretlint has a fixed cost. */
export async function redactLines(lines: string[]): Promise<string[]> {
  const content = lines.map((line) => redactPatterns(line)).join('\n');
  const { messages } = await lintSource({
    source: { content, filePath: 'transcript', ext: '', contentType: 'text' },
    options: { config: SECRETLINT, noPhysicFilePath: true },
  });
  if (messages.length === 0) return content.split('\n');
  // The new marks can change what the patterns find, and redacting again must change nothing.
  return redactSpans(
    content,
    messages.map(({ range }) => range),
  )
    .split('\n')
    .map((line) => redactPatterns(line));
}
