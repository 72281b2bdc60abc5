import { isSecret, type ValuePosition } from './is-secret.ts';
import { type SecretKind, secretKindOf } from './names.ts';
import { endOf, matchAt, matchesOf, type Span } from './spans.ts';
import { spanOf, valueAt } from './values.ts';

const USER = String.raw`[\w.@+-]{1,60}`;
const QUOTED_USER = String.raw`(?:["'][^"'\n]{1,60}["']|[\w.]{1,40})`;

/** Patterns for the text that comes just before an unnamed secret. */
const CONTEXTS: [before: RegExp, kind: SecretKind, position: ValuePosition][] = [
  [/\bIDENTIFIED (?:WITH \w{1,40} )?BY (?:PASSWORD )?(?=\\?["']|\S{0,40}\d)/gi, 'password', 'literal'],
  [
    /\b(?:(?:WITH|LOGIN|ENCRYPTED|(?:USER|ROLE) \w{1,40}) PASSWORD |PASSWORD FOR \S{1,80} ?= ?(?:PASSWORD\()?)(?=\\?["'])/gi,
    'password',
    'literal',
  ],
  [/\bAuthorization\\?["']?[:=,] ?\\?["']?[A-Za-z-]{2,20} /gi, 'token', 'prose'],
  [/\bBasic (?=[A-Za-z\d+/]{12})/g, 'possible', 'prose'],
  // A line of .pgpass
  [/(?<=[\w*]):(?:\d{4,5}|\*):[\w*-]{1,60}:[\w*.@-]{1,60}:(?=[^\s:])/g, 'password', 'setting'],
  // Any program that is given a user and then -p
  [
    new RegExp(String.raw` (?:-[uU]|--user(?:name)?)[ =]${USER} -[pP] (?![\d:.]{1,30}(?:\s|/|$))`, 'g'),
    'password',
    'prose',
  ],
  // auth=("user", "x"), HTTPBasicAuth("user", "x"), smtp.login("user", "x")
  [
    new RegExp(`(?:auth(?:entication)? ?=? ?|login|credentials?|authenticate)[([]${QUOTED_USER}, ?(?=["'])`, 'gi'),
    'password',
    'setting',
  ],
  [
    new RegExp(
      String.raw`(?:getConnection|mysqli?(?:_connect)?|new PDO)\((?:${QUOTED_USER}|\$\w{1,40}), ?${QUOTED_USER}, ?(?=["'])`,
      'g',
    ),
    'password',
    'literal',
  ],
  // "log in as admin / x", "credentials: admin:x"
  [
    new RegExp(
      String.raw`\b(?:(?:log|sign) ?in(?: as| with| using| is)?|cred(?:ential)?s(?: are| is| for [\w -]{1,30}?(?: are)?)?|user(?:name)?\/pass(?:word)?(?: is)?|account|basic auth):? \x60?${USER}\x60?(?: \/ |:(?![/\d])|(?<=admin|root|test|user|demo|\.com)\/)`,
      'gi',
    ),
    'password',
    'prose',
  ],
  // jwt.sign(payload, "x"), createHmac("sha256", "x")
  [
    new RegExp(
      String.raw`(?:jwt\.(?:sign|verify|encode|decode)|createHmac)\((?:${QUOTED_USER}|\{[^{}]{0,100}\}), ?(?=["'])`,
      'g',
    ),
    'password',
    'literal',
  ],
  // {"value": "x", "name": "API_TOKEN"}
  [
    /"value": ?(?="[^"\s]{1,200}",\s{0,20}"(?:name|key)": ?"\w{0,40}(?:password|secret|token|api_?key)")/gi,
    'password',
    'literal',
  ],
  // page.fill("#password", "x")
  [/password[^\s"'()]{0,20}["']\)?(?:, ?|\.(?:fill|type|send_?keys)\()(?=["'])/gi, 'password', 'prose'],
];
const CONTEXT_PREFILTER =
  /identified|password|auth|basic|:[\d*]| -p |log ?in|sign ?in|cred|user|account|connection|mysql|pdo|jwt|hmac|"value"/i;

function findAfterFixedText(text: string): Span[] {
  const spans: Span[] = [];
  for (const [before, kind, position] of CONTEXT_PREFILTER.test(text) ? CONTEXTS : []) {
    let from = 0;
    for (let match = matchAt(before, text, 0); match; match = matchAt(before, text, from)) {
      const value = valueAt(text, endOf(match));
      const span =
        isSecret(value, kind, value.quote && position === 'setting' ? 'literal' : position) && spanOf(text, value);
      if (span) spans.push(span);
      from = span ? span[1] : endOf(match);
    }
  }
  return spans;
}

const NAME_AFTER_VALUE =
  / (?:as|is|for(?= the password\b(?! [a-z]))) (?:the|my|our|your|a|its) ((?:[\w-]{1,20} ){0,2}?)(pass(?:word|phrase|code)|token|key|secret)\b(?! (?:file|field|name|hash|id)\b)/gi;

/** "Use x as the password". */
function findBeforeNames(text: string): Span[] {
  return matchesOf(NAME_AFTER_VALUE, text).flatMap((match): Span[] => {
    const before = text.slice(Math.max(0, match.index - 200), match.index);
    const value = valueAt(
      text,
      match.index - before.length + Math.max(before.lastIndexOf(' '), before.lastIndexOf('\n')) + 1,
    );
    const kind = secretKindOf(match[2] ?? '', match[1]?.trim().split(' ').at(-1));
    const end = value.start + value.text.length;
    return kind && isSecret(value, kind, 'prose')
      ? [[value.start, Math.max(end, match.index - value.quote.length)]]
      : [];
  });
}

const COOKIE_LIST = /cookies?\\?["']?(?:[:=,] ?| )\\?["']?| -b ["']?/gi;
const COOKIE = /([\w.%-]{1,80})=([^\s;"'\\]+)(?:; ?)?/y;

/** Any cookie may hold a login session, whatever its name. */
function findInCookies(text: string): Span[] {
  const spans: Span[] = [];
  let from = 0;
  for (let list = matchAt(COOKIE_LIST, text, 0); list; list = matchAt(COOKIE_LIST, text, from)) {
    from = endOf(list);
    for (let cookie = matchAt(COOKIE, text, from); cookie; cookie = matchAt(COOKIE, text, from)) {
      const [, name = '', value = ''] = cookie;
      const start = cookie.index + name.length + 1;
      if (isSecret({ text: value.slice(0, 160), quote: '' }, secretKindOf(name) ? 'token' : 'possible', 'setting'))
        spans.push([start, start + value.length]);
      from = endOf(cookie);
    }
  }
  return spans;
}

/** Finds secrets by the words around them. */
export function findByContext(text: string): Span[] {
  return [...findAfterFixedText(text), ...findBeforeNames(text), ...findInCookies(text)];
}
