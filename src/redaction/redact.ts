import { lintSource } from '@secretlint/core';
import { secretLintProfiler } from '@secretlint/profiler';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { redactSecrets } from './patterns.ts';
import { redactSpans } from './spans.ts';

// secretlint times every rule on every call and never frees the timings, which leaks memory over thousands of sessions.
secretLintProfiler.mark = (): void => {};

/**
 * A `secretlint-disable` comment quoted in a transcript must not turn detection off. Our own patterns already redact
 * passwords in URLs, and secretlint's rules for them would remove the whole URL, even one with only a placeholder.
 */
const DISABLED_RULE_ID_REGEX = /(?:filter-comments|basicauth|database-connection-string)$/;
const SECRETLINT_CONFIG = {
  rules: rules.filter((rule) => !DISABLED_RULE_ID_REGEX.test(rule.meta.id)).map((rule) => ({ id: rule.meta.id, rule })),
};

/** Redacts one-line texts. They are scanned together because each call to secretlint has a fixed cost. */
export async function redactLines(lines: string[]): Promise<string[]> {
  const content = lines.map((line) => redactSecrets(line)).join('\n');
  const { messages } = await lintSource({
    source: { content, filePath: 'transcript', ext: '', contentType: 'text' },
    options: { config: SECRETLINT_CONFIG, noPhysicFilePath: true },
  });
  if (messages.length === 0) return content.split('\n');
  // secretlint's redactions can change what the patterns find. Run them again so that the result is idempotent.
  return redactSpans(
    content,
    messages.map(({ range }) => range),
  )
    .split('\n')
    .map((line) => redactSecrets(line));
}
