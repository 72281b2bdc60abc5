import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { redactSecrets } from '../../src/redaction/patterns.ts';
import { redactTexts } from '../../src/redaction/redact.ts';
import { fillWithFakeSecrets } from '../support/fake-secrets.ts';
import { LOOK_ALIKES, SECRETS } from '../support/secret-forms.ts';

const collapseWhitespace = (text: string): string => text.replace(/\s+/g, ' ');

describe.each(Object.entries(SECRETS))('secrets in %s', (_, templates) => {
  it.each(templates)('%s', async (template) => {
    const { text, redacted } = fillWithFakeSecrets(template, 1);
    expect(redactSecrets(text)).toBe(redacted);
    expect(redactSecrets(`Try this: ${text}\nThanks`)).toBe(`Try this: ${redacted}\nThanks`);
    const [line = ''] = await redactTexts([collapseWhitespace(text)]);
    expect(line).toBe(collapseWhitespace(redacted).replace(/\[redacted\](?: \[redacted\])+/, '[redacted]'));
  });
});

describe.each(Object.entries(LOOK_ALIKES))('text that only looks like a secret: %s', (_, texts) => {
  it.each(texts)('%s', async (text) => {
    expect(redactSecrets(text)).toBe(text);
    expect(await redactTexts([`Look at this: ${collapseWhitespace(text)}`])).toEqual([
      `Look at this: ${collapseWhitespace(text)}`,
    ]);
  });
});

it('removes the whole of a very long secret', () => {
  const secret = fillWithFakeSecrets('<v>', 1).text.repeat(40);
  expect(redactSecrets(`TOKEN=${secret} a password="${secret}" b`)).toBe('TOKEN=[redacted] a password="[redacted]" b');
});

describe('redacting arbitrary text', () => {
  const texts = [
    ...Object.values(SECRETS)
      .flat()
      .map((template, seed) => fillWithFakeSecrets(template, seed).text),
    ...Object.values(LOOK_ALIKES).flat(),
  ];
  const pieces = texts.flatMap((text) => text.split(/(?=[ =:"'])/));
  const mixed = fc
    .array(
      fc.oneof(
        fc.constantFrom(...texts),
        fc.constantFrom(...pieces),
        fc.constantFrom(' ', '\n', '\r\n', '[redacted]'),
        fc.string(),
      ),
    )
    .map((parts) => parts.join(''));

  it('is idempotent, and keeps line breaks', () => {
    fc.assert(
      fc.property(mixed, (text) => {
        const once = redactSecrets(text);
        expect(redactSecrets(once)).toBe(once);
        expect(once.match(/[\r\n]/g)).toEqual(text.match(/[\r\n]/g));
      }),
      { seed: 1, numRuns: 3000 },
    );
  });

  it('is also idempotent with secretlint', async () => {
    const once = await redactTexts(fc.sample(mixed, { seed: 2, numRuns: 500 }).map(collapseWhitespace));
    expect(once).toHaveLength(500);
    expect(await redactTexts(once)).toEqual(once);
  });
});
