import { lintSource } from '@secretlint/core';
import { secretLintProfiler } from '@secretlint/profiler';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { Span } from './spans.ts';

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

/**
 * Whatever the enabled rules find in a transcript contains one of these. Few texts do, and one search is much faster
 * than the rules. Check this list against the rules when upgrading secretlint.
 */
const RULE_KEYWORD_REGEX =
  /(?:SECRET|[Ss]ecret)_?(?:ACCESS|[Aa]ccess)|PRIVATE KEY|T3BlbkFJ|sk-ant-|xox[a-z]-|xapp-|\.[Ss][Ll][Aa][Cc][Kk]\.|glpat-|(?:npm|gsk|hf|lin_api|ntn|shp(?:pa|ca|at|ss)|gh[pousr]|github_pat|glc|glsa|ops|vc[piark]|dckr_pat|figd)_[\w+/=-]{20}|SG\.\w|hv[sbr]\.[\w-]{20}|dapi[\dA-Fa-f]{32}/;

export async function findSecretlintSpans(content: string): Promise<Span[]> {
  if (!RULE_KEYWORD_REGEX.test(content)) return [];
  const { messages } = await lintSource({
    source: { content, filePath: 'transcript', ext: '', contentType: 'text' },
    options: { config: SECRETLINT_CONFIG, noPhysicFilePath: true },
  });
  return messages.map(({ range }) => range);
}
