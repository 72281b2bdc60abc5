import { findAllMatches, matchAt, matchEnd } from '../base/matches.ts';
import { isSecret, type ValuePosition } from './is-secret.ts';
import { type SecretKind, secretKindOfName } from './names.ts';
import type { Span } from './spans.ts';
import { fullValueSpan, readValueAt } from './values.ts';

const USERNAME_SOURCE = String.raw`[\w.@+-]{1,60}`;
const STRING_OR_VARIABLE_SOURCE = String.raw`(?:["'][^"'\n]{1,60}["']|[\w.]{1,40})`;

/** Patterns for the text that comes just before an unnamed secret. */
const SECRET_LEAD_IN_REGEXES: [before: RegExp, kind: SecretKind, position: ValuePosition][] = [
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
    new RegExp(String.raw` (?:-[uU]|--user(?:name)?)[ =]${USERNAME_SOURCE} -[pP] (?![\d:.]{1,30}(?:\s|/|$))`, 'g'),
    'password',
    'prose',
  ],
  // auth=("user", "x"), HTTPBasicAuth("user", "x"), smtp.login("user", "x")
  [
    new RegExp(
      `(?:auth(?:entication)? ?=? ?|login|credentials?|authenticate)[([]${STRING_OR_VARIABLE_SOURCE}, ?(?=["'])`,
      'gi',
    ),
    'password',
    'setting',
  ],
  [
    new RegExp(
      String.raw`(?:getConnection|mysqli?(?:_connect)?|new PDO)\((?:${STRING_OR_VARIABLE_SOURCE}|\$\w{1,40}), ?${STRING_OR_VARIABLE_SOURCE}, ?(?=["'])`,
      'g',
    ),
    'password',
    'literal',
  ],
  // "log in as admin / x", "credentials: admin:x"
  [
    new RegExp(
      String.raw`\b(?:(?:log|sign) ?in(?: as| with| using| is)?|cred(?:ential)?s(?: are| is| for [\w -]{1,30}?(?: are)?)?|user(?:name)?\/pass(?:word)?(?: is)?|account|basic auth):? \x60?${USERNAME_SOURCE}\x60?(?: \/ |:(?![/\d])|(?<=admin|root|test|user|demo|\.com)\/)`,
      'gi',
    ),
    'password',
    'prose',
  ],
  // jwt.sign(payload, "x"), createHmac("sha256", "x")
  [
    new RegExp(
      String.raw`(?:jwt\.(?:sign|verify|encode|decode)|createHmac)\((?:${STRING_OR_VARIABLE_SOURCE}|\{[^{}]{0,100}\}), ?(?=["'])`,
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
const LEAD_IN_KEYWORD_REGEX =
  /identified|password|auth|basic|:[\d*]| -p |log ?in|sign ?in|cred|user|account|connection|mysql|pdo|jwt|hmac|"value"/i;

function findSecretsAfterLeadIns(text: string): Span[] {
  const spans: Span[] = [];
  for (const [before, kind, position] of LEAD_IN_KEYWORD_REGEX.test(text) ? SECRET_LEAD_IN_REGEXES : []) {
    let from = 0;
    for (let match = matchAt(before, text, 0); match; match = matchAt(before, text, from)) {
      const value = readValueAt(text, matchEnd(match));
      const span =
        isSecret(value, kind, value.quote && position === 'setting' ? 'literal' : position) &&
        fullValueSpan(text, value);
      if (span) spans.push(span);
      from = span ? span[1] : matchEnd(match);
    }
  }
  return spans;
}

const AS_THE_PASSWORD_REGEX =
  / (?:as|is|for(?= the password\b(?! [a-z]))) (?:the|my|our|your|a|its) ((?:[\w-]{1,20} ){0,2}?)(pass(?:word|phrase|code)|token|key|secret)\b(?! (?:file|field|name|hash|id)\b)/gi;

/** "Use x as the password". */
function findSecretsBeforeNames(text: string): Span[] {
  return findAllMatches(AS_THE_PASSWORD_REGEX, text).flatMap((match): Span[] => {
    const before = text.slice(Math.max(0, match.index - 200), match.index);
    const value = readValueAt(
      text,
      match.index - before.length + Math.max(before.lastIndexOf(' '), before.lastIndexOf('\n')) + 1,
    );
    const kind = secretKindOfName(match[2] ?? '', match[1]?.trim().split(' ').at(-1));
    const end = value.start + value.text.length;
    return kind && isSecret(value, kind, 'prose')
      ? [[value.start, Math.max(end, match.index - value.quote.length)]]
      : [];
  });
}

const COOKIE_LIST_START_REGEX = /cookies?\\?["']?(?:[:=,] ?| )\\?["']?| -b ["']?/gi;
const COOKIE_PAIR_REGEX = /([\w.%-]{1,80})=([^\s;"'\\]+)(?:; ?)?/y;

/** Any cookie may hold a login session, whatever its name. */
function findSecretsInCookies(text: string): Span[] {
  const spans: Span[] = [];
  let from = 0;
  for (
    let list = matchAt(COOKIE_LIST_START_REGEX, text, 0);
    list;
    list = matchAt(COOKIE_LIST_START_REGEX, text, from)
  ) {
    from = matchEnd(list);
    for (let cookie = matchAt(COOKIE_PAIR_REGEX, text, from); cookie; cookie = matchAt(COOKIE_PAIR_REGEX, text, from)) {
      const [, name = '', value = ''] = cookie;
      const start = cookie.index + name.length + 1;
      if (isSecret({ text: value.slice(0, 160), quote: '' }, secretKindOfName(name) ? 'token' : 'possible', 'setting'))
        spans.push([start, start + value.length]);
      from = matchEnd(cookie);
    }
  }
  return spans;
}

/** Finds secrets by the words around them. */
export function findSecretsByContext(text: string): Span[] {
  return [...findSecretsAfterLeadIns(text), ...findSecretsBeforeNames(text), ...findSecretsInCookies(text)];
}
