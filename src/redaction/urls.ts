import { findAllMatches, matchEnd } from '../base/matches.ts';
import { isPlaceholder } from './false-positives.ts';
import { isSecret } from './is-secret.ts';
import { looksRandom } from './randomness.ts';
import type { Span } from './spans.ts';

/** Users paste passwords with `@`, `#` or `/` unescaped, so the password extends to the last `@` before a host. */
const URL_CREDENTIALS_REGEX =
  /:\\?\/\\?\/([^\s:/"'<>]{0,200})(?::(?!\d{1,5}[/?,]|\/\/)((?:(?!:\/\/)[^\s"'`]){1,300}))?@(?=[\w[${</])/g;
/** `user:password@tcp(host)`, `user:password@host.example.com` and Oracle's `user/password@host`. */
const SCHEMELESS_URL_PASSWORD_REGEX =
  /(?<=(?:^|[\s"'=(])[\w.-]{0,40}\w:)[^\s"':/]{3,100}(?=@(?:(tcp|unix)\(|\/\w|localhost|[\w-]{1,60}[.:]\w))|(?<=(:thin:)\w{1,40}\/)[^\s"']{3,100}(?=@)/g;
const WEBHOOK_URL_REGEX =
  /(?:hooks\.slack\.com\/(?:services|workflows|triggers)|discord(?:app)?\.com\/api\/(?:v\d+\/)?webhooks|office\.com\/webhook(?:b2)?|hooks\.zapier\.com\/hooks\/catch|ifttt\.com\/(?:use|trigger\/\w{1,60}\/with\/key)|hc-ping\.com|hook\.[a-z\d.]{0,20}make\.com|infura\.io\/v3|alchemy\.com\/v2|pagerduty\.com\/integration|(:\/\/[\w.:-]{1,100}(?:\/[\w-]{1,30}){0,3}?\/(?:web)?hooks?))\/([\w@/-]{12,})/g;

function findUrlCredentialSpans(match: RegExpExecArray): Span[] {
  const [, user = '', password = ''] = match;
  const userEnd = matchEnd(match) - 1 - (password ? password.length + 1 : 0);
  const spans: Span[] = [];
  const isToken = user.length >= 16 && !/@|%40/.test(user) && !isPlaceholder(user) && looksRandom(user);
  if (isToken) spans.push([userEnd - user.length, userEnd]);
  if (password && password !== 'x-oauth-basic' && !isPlaceholder(password) && !/^[A-Z_]*PASS[A-Z_]*$/.test(password))
    spans.push([userEnd + 1, matchEnd(match) - 1]);
  return spans;
}

function findSchemelessUrlPasswords(text: string): Span[] {
  return findAllMatches(SCHEMELESS_URL_PASSWORD_REGEX, text)
    .filter(([password, protocol, driver]) =>
      isSecret({ text: password, quote: '' }, 'password', protocol || driver ? 'literal' : 'prose'),
    )
    .filter(
      (match) =>
        !/^@(?:sha\d+:|v?\d+\.\d+(?!\.\d+\.\d))/.test(text.slice(matchEnd(match), matchEnd(match) + 20)) &&
        !text.endsWith('mailto:', match.index),
    )
    .map((match) => [match.index, matchEnd(match)]);
}

function findWebhookSecrets(text: string): Span[] {
  return findAllMatches(WEBHOOK_URL_REGEX, text).flatMap((match): Span[] => {
    const [, unknownService, path = ''] = match;
    const last = path.slice(-160);
    const isKey = !isPlaceholder(last) && looksRandom(unknownService ? last.slice(last.lastIndexOf('/') + 1) : last);
    return isKey ? [[matchEnd(match) - path.length, matchEnd(match)]] : [];
  });
}

/** Finds secrets in a URL's user info or path. `findSecretsByName` finds those in the query string. */
export function findSecretsInUrls(text: string): Span[] {
  const webhooks = text.includes('.com/') || text.includes('://') ? findWebhookSecrets(text) : [];
  if (!text.includes('@')) return webhooks;
  return [
    ...webhooks,
    ...findAllMatches(URL_CREDENTIALS_REGEX, text).flatMap(findUrlCredentialSpans),
    ...findSchemelessUrlPasswords(text),
  ];
}
