import { createHash } from 'node:crypto';

const LOWER = 'abcdefghijklmnopqrstuvwxyz';
const MIXED = `${LOWER}${LOWER.toUpperCase()}0123456789`;
const WORDS = ['Summer', 'hunter', 'Lakeside', 'dragon', 'Tr0ub4dor', 'letmein'];
const ENDINGS = ['2', '2024', '77!', '#9', '_42', '@123'];

function fakeSecret(kind: string, seed: string): string {
  const bytes = createHash('sha512').update(seed).digest();
  const randomText = (letters: string, length: number): string =>
    [...bytes.subarray(0, length)].map((byte) => letters[byte % letters.length]).join('');
  const hex = bytes.toString('hex');
  const secrets: Record<string, string> = {
    v: randomText(MIXED, 24),
    p: `${randomText(MIXED, 14)}!9`,
    w: randomText(LOWER, 18),
    h: hex.slice(0, 40),
    b: bytes.subarray(0, 30).toString('base64'),
    u: hex.slice(0, 32).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'),
    m: `${WORDS[bytes.readUInt8(0) % WORDS.length]}${ENDINGS[bytes.readUInt8(1) % ENDINGS.length]}`,
  };
  return secrets[kind] ?? '';
}

/**
 * Fills a template with fake secrets, and returns the text and its expected redaction. A `^` in a template is dropped;
 * it stops secret scanners from flagging the source.
 */
export function fillWithFakeSecrets(template: string, seed: number): { text: string; redacted: string } {
  return {
    text: template
      .replace(/[⟦⟧^]/g, '')
      .replace(/<([vpwhbum])>/g, (_, kind, at) => fakeSecret(kind, `${seed} ${at} ${template}`)),
    redacted: template.replace(/⟦[^⟧]*⟧|<[vpwhbum]>/g, '[redacted]'),
  };
}
