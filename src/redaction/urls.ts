import { isPlaceholder } from './false-positives.ts';
import { isSecret } from './is-secret.ts';
import { looksRandom } from './randomness.ts';
import { endOf, matchesOf, type Span } from './spans.ts';

/** Users paste passwords with `@`, `#` or `/` unescaped, so the password extends to the last `@` before a host. */
const USER_INFO =
  /:\\?\/\\?\/([^\s:/"'<>]{0,200})(?::(?!\d{1,5}[/?,]|\/\/)((?:(?!:\/\/)[^\s"'`]){1,300}))?@(?=[\w[${</])/g;
/** `user:password@tcp(host)`, `user:password@host.example.com` and Oracle's `user/password@host`. */
const WITHOUT_SCHEME =
  /(?<=(?:^|[\s"'=(])[\w.-]{0,40}\w:)[^\s"':/]{3,100}(?=@(?:(tcp|unix)\(|\/\w|localhost|[\w-]{1,60}[.:]\w))|(?<=(:thin:)\w{1,40}\/)[^\s"']{3,100}(?=@)/g;
const WEBHOOK =
  /(?:hooks\.slack\.com\/(?:services|workflows|triggers)|discord(?:app)?\.com\/api\/(?:v\d+\/)?webhooks|office\.com\/webhook(?:b2)?|hooks\.zapier\.com\/hooks\/catch|ifttt\.com\/(?:use|trigger\/\w{1,60}\/with\/key)|hc-ping\.com|hook\.[a-z\d.]{0,20}make\.com|infura\.io\/v3|alchemy\.com\/v2|pagerduty\.com\/integration|(:\/\/[\w.:-]{1,100}(?:\/[\w-]{1,30}){0,3}?\/(?:web)?hooks?))\/([\w@/-]{12,})/g;

function findInUserInfo(match: RegExpExecArray): Span[] {
  const [, user = '', password = ''] = match;
  const userEnd = endOf(match) - 1 - (password ? password.length + 1 : 0);
  const spans: Span[] = [];
  const isToken = user.length >= 16 && !/@|%40/.test(user) && !isPlaceholder(user) && looksRandom(user);
  if (isToken) spans.push([userEnd - user.length, userEnd]);
  if (password && password !== 'x-oauth-basic' && !isPlaceholder(password) && !/^[A-Z_]*PASS[A-Z_]*$/.test(password))
    spans.push([userEnd + 1, endOf(match) - 1]);
  return spans;
}

function findInUrlsWithoutScheme(text: string): Span[] {
  return matchesOf(WITHOUT_SCHEME, text)
    .filter(([password, protocol, driver]) =>
      isSecret({ text: password, quote: '' }, 'password', protocol || driver ? 'literal' : 'prose'),
    )
    .filter(
      (match) =>
        !/^@(?:sha\d+:|v?\d+\.\d+(?!\.\d+\.\d))/.test(text.slice(endOf(match), endOf(match) + 20)) &&
        !text.endsWith('mailto:', match.index),
    )
    .map((match) => [match.index, endOf(match)]);
}

function findInWebhooks(text: string): Span[] {
  return matchesOf(WEBHOOK, text).flatMap((match): Span[] => {
    const [, unknownService, path = ''] = match;
    const last = path.slice(-160);
    const isKey = !isPlaceholder(last) && looksRandom(unknownService ? last.slice(last.lastIndexOf('/') + 1) : last);
    return isKey ? [[endOf(match) - path.length, endOf(match)]] : [];
  });
}

/** Finds secrets in a URL's user info or path. `findNamedValues` finds those in the query string. */
export function findInUrls(text: string): Span[] {
  const webhooks = text.includes('.com/') || text.includes('://') ? findInWebhooks(text) : [];
  if (!text.includes('@')) return webhooks;
  return [...webhooks, ...matchesOf(USER_INFO, text).flatMap(findInUserInfo), ...findInUrlsWithoutScheme(text)];
}
