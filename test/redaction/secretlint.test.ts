import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { expect, it } from 'vitest';
import { findSecretlintSpans } from '../../src/redaction/secretlint.ts';

const letters = (length: number): string => 'aB'.repeat(length).slice(0, length);
const withPrefixes = (prefixes: string, rest: string): string[] => prefixes.split(' ').map((prefix) => prefix + rest);
const keyMarker = (word: string): string => `-----${word} PRIVATE KEY-----`;

/** The other rules are turned off, or read only files with certain names. */
const RULES_WITHOUT_SAMPLES = ['basicauth', 'database-connection-string', 'filter-comments', 'gcp'];
const SAMPLES: Record<string, string[]> = {
  '1password': [`ops_${btoa(JSON.stringify({ token: letters(91) }))}`],
  anthropic: [`sk-ant-api03-${letters(93)}AA`],
  aws: withPrefixes('AWS_SECRET_ACCESS_KEY secret_access_key SecretAccessKey', `=${letters(40)}`),
  databricks: [`dapi${letters(32)}`],
  docker: [`dckr_pat_${letters(27)}`],
  figma: [`figd_${letters(40)}`],
  github: [...withPrefixes('ghp gho ghu ghs ghr', `_${letters(36)}`), `github_pat_${letters(82)}`],
  gitlab: [`glpat-${letters(20)}`],
  grafana: [`glc_${letters(32)}`, `glsa_${letters(32)}_${letters(8)}`],
  groq: [`gsk_${letters(52)}`],
  'hashicorp-vault': [...withPrefixes('hvs hvr', `.${letters(90)}`), `hvb.${letters(138)}`],
  huggingface: [`hf_${letters(34)}`],
  linear: [`lin_api_${letters(32)}`],
  notion: [`ntn_${'1'.repeat(11)}${letters(35)}`],
  npm: [`npm_${letters(36)}`],
  openai: [`sk-${letters(20)}T3BlbkFJ${letters(20)}`],
  privatekey: [`${keyMarker('BEGIN')} MI${letters(100)} ${keyMarker('END')}`],
  sendgrid: [`SG.${letters(22)}.${letters(43)}`],
  shopify: withPrefixes('shppa shpca shpat shpss', `_${letters(32)}`),
  slack: [
    ...withPrefixes('xoxb xoxp xoxa xoxo xoxr xapp', '-a-b'),
    ...withPrefixes('https://hooks.slack.com HTTPS://HOOKS.SLACK.COM', '/services/Ta/Bb/c'),
  ],
  vercel: withPrefixes('vcp vci vca vcr vck', `_${letters(20)}`),
};

it('has a sample for every rule, so that an upgrade cannot add a rule that the keyword search skips', () => {
  const names = rules.map(({ meta }) => meta.id.replace('@secretlint/secretlint-rule-', ''));
  expect(names.sort()).toEqual([...Object.keys(SAMPLES), ...RULES_WITHOUT_SAMPLES].sort());
});

it.each(Object.entries(SAMPLES))('finds the secrets of the %s rule', async (_, samples) => {
  for (const sample of samples) expect(await findSecretlintSpans(`see ${sample} here`), sample).toHaveLength(1);
});
