import { splitIdentifier, wordSet } from './words.ts';

/**
 * What a name implies about its value. A `password` can be any word. A `token` is rarely a plain word. A `key`, such as
 * `MAPS_KEY`, is a secret if its value looks random. `possible`, such as `session`, is like `key`, except that a UUID
 * does not count.
 */
export type SecretKind = 'password' | 'token' | 'key' | 'possible';

/** Every name that `secretKindOfName` accepts contains one of these. Searching for them first is faster. */
export const SECRET_NAME_STEM_REGEX =
  /pass|pw|psw|psk|secret|token|key|phrase|auth|cred|salt|pepper|cookie|sess|dsn|bearer|jwt|hmac|licen[sc]e|mnemonic|seed|otp|webhook|sig(?!n[^a])|pat(?![cht]|ib)|pin(?!g)|sid(?!e)|sas(?!s)|[?&](?:code|appid)(?==)|kennwort|contrase|clave|senha|wachtwoord|has[lł]o|l[oö]senord|парол|токен|ключ|密码|密碼|密钥|令牌|パスワード|비밀번호/gi;

const PASSWORD_WORD_REGEX =
  /(?:pass(?:word|wd|phrase|code|wort)|secret|kennwort|contrase[nñ]a|wachtwoord|l[oö]senord)$|^(?:pswd?|psk|mnemonic|senha|haslo|пароль|(?:db|pg|my|mysql|root|admin|user|ssh|ftp|smtp|mail|redis|sudo|require|store|key|keystore|bind|new|old)(?:pass|pwd?)|masterauth)$/;
const SHORT_PASSWORD_WORDS = wordSet('pass passe pw pwd pin');
const TOKEN_WORD_REGEX =
  /token$|^(?:credentials?|creds?|bearer|authorization|totp|otp|токен)$|(?:api|access|secret|private|priv|auth|app|license|master|signing|encryption|account)key$/;
const POSSIBLE_SECRET_WORD_REGEX =
  /^(?:keys?|tokens|secrets|passwords|apikeys|auth|authentication|salt|pepper|cookies?|sess|session|sid|dsn|pat|sig|signature|jwt|hmac|licen[sc]e|seed|sas|webhook|clave|ключ)$|sess(?:ion)?id$/;
const NON_ASCII_PASSWORD_WORD_REGEX = /hasło|密码|密碼|密钥|令牌|パスワード|비밀번호/i;

/** After a keyword such as `token`, these mean that the name only describes a secret, as in `token_file`. */
const NON_SECRET_SUFFIX_WORDS = wordSet(`
  file files filename path paths dir directory folder location url urls uri endpoint host hostname domain port server
  name names id ids arn ref reference alias label title prefix suffix type types kind format mode method methods scheme
  provider strategy backend driver engine store storage source env var variable field fields column param header headers
  length len size count counts min max limit limits budget usage used cost price total rate index idx offset position
  ttl timeout expiry expires expire expired expiration lifetime age duration interval time timestamp date at days hours
  minutes seconds ms policy rules regex pattern strength required enabled disabled valid invalid error errors message
  hint prompt placeholder description help text input form page button icon class selector template reset changed
  hash hashed hasher digest sha checksum fingerprint thumbprint algorithm algo alg encoder encoding rounds bits version
  stdin fd command cmd helper manager service handler controller middleware validator validation factory repository
  user username email owner issuer audience scope scopes role region project namespace status state attempts address
  op thru through bindings binding symbol decimals mint contract cache ring vault pair exchange rotation test tests spec schema config public pub
  ts tsx js jsx mjs py go rs rb java kt cs php md json yaml yml toml txt pem sh
`);
/** Before a keyword such as `token`, these make the name a count, a flag or a function. */
const NON_SECRET_PREFIX_WORDS = wordSet(`
  max min num count total is has have no show hide allow enable disable skip ask prompt needs forgot existing pull
  hashed validate force
`);
const SECRET_KEY_PREFIX_WORDS = wordSet(`
  api access secret private priv auth app application client consumer license licence master signing sign encryption
  encrypt enc crypto cipher decryption account shared subscription service admin deploy hmac jwt aes ssh webhook
  functions role write ingest integration routing server recovery activation product unseal preshared stream developer
`);
/** Words that change the meaning of the keyword after them, as in `cache key`. */
const HARMLESS_PREFIXES_BY_KEYWORD = new Map(
  Object.entries({
    key: wordSet(`
    sort cache partition foreign unique composite hash range row object idempotency dedup dedupe lookup group public pub
    publishable host query translation message lock shard issue react item field column restore parent recv
  `),
    token: wordSet(
      'page next continuation pagination cursor cancel cancellation eos bos pad unk sep mask stop design color',
    ),
    pass: wordSet(
      'first second third last next single multi one two render shadow compiler proxy fastcgi uwsgi test tests all must should',
    ),
    pin: wordSet('gpio led version cert input output reset clock data button'),
    signature: wordSet('function method type commit'),
    seed: wordSet('random'),
  }),
);

function secretKindOfWord(word: string, before: string, isUpperCase: boolean): SecretKind | null {
  if (HARMLESS_PREFIXES_BY_KEYWORD.get(word)?.has(before)) return null;
  if (word === 'secret') return before ? 'password' : 'token';
  if (PASSWORD_WORD_REGEX.test(word)) return 'password';
  if (word === 'phrase') return /^(?:pass|seed|recovery)$/.test(before) ? 'password' : null;
  if (SHORT_PASSWORD_WORDS.has(word)) return before || (isUpperCase && word === 'pin') ? 'password' : 'token';
  if (TOKEN_WORD_REGEX.test(word) || (word === 'key' && SECRET_KEY_PREFIX_WORDS.has(before))) return 'token';
  if (isUpperCase && before && /^(?:auth|salt|pepper|pat)$/.test(word)) return 'token';
  if (isUpperCase && word.endsWith('key') && (before || word !== 'key'))
    return before === 'primary' ? 'possible' : 'key';
  return POSSIBLE_SECRET_WORD_REGEX.test(word) ? 'possible' : null;
}

/** The kind of secret that a name implies. `wordBefore`, the previous word, tells "API key" from "cache key". */
export function secretKindOfName(name: string, wordBefore = ''): SecretKind | null {
  if (NON_ASCII_PASSWORD_WORD_REGEX.test(name)) return 'password';
  const words = splitIdentifier(name).flatMap((part) => (/\d/.test(part) ? [] : part.toLowerCase()));
  const isUpperCase = name === name.toUpperCase();
  const last = words.slice(-2).join(' ');
  // A session id is enough to take over a login.
  if (last === 'session id') return 'possible';
  if (last === 'secret id' || (/^x-.*-key$/i.test(name) && !/idempotency|cache|api/i.test(name))) return 'key';
  let found: SecretKind | null = null;
  for (let at = words.length - 1; at >= 0; at--) {
    const word = words[at] ?? '';
    const before = words[at - 1] ?? (/^(?:key|token|passe|phrase)$/i.test(name) ? wordBefore.toLowerCase() : '');
    const kind = secretKindOfWord(word, before, isUpperCase);
    if (kind && NON_SECRET_PREFIX_WORDS.has(words[at - 1] ?? '')) return null;
    // In `auth.password.reset.title` or `secret.create`, the value belongs to the last part of the name.
    if (kind === 'password' || kind === 'token')
      return found || words.length - at > 3 || isWordInParentKey(name, word) ? (found ?? 'possible') : kind;
    if (!kind && NON_SECRET_SUFFIX_WORDS.has(word) && !isEnvironmentSuffix(word, isUpperCase)) return found;
    found ??= kind;
  }
  return found;
}

function isWordInParentKey(name: string, word: string): boolean {
  const lastPart = name.slice(name.lastIndexOf('.') + 1).toLowerCase();
  return !lastPart.includes(word) && lastPart !== 'value';
}

/** `DB_PASSWORD_TEST` is the password of a test system. */
function isEnvironmentSuffix(word: string, isUpperCase: boolean): boolean {
  return isUpperCase && (word === 'test' || word === 'user' || word === 'service' || word === 'server');
}

/** Whether a value is itself the name of a secret, such as `dbPassword` or `api-key`. */
export function mentionsSecret(value: string): boolean {
  return /pass(?:word|wd|phrase)|secret|token|key|cred|pwd|auth|\bjwt|_pw\b|_pass\b/i.test(value);
}
