import { looksLikeGeneratedPassword, looksRandom } from './randomness.ts';
import { REDACTED } from './spans.ts';

const TEMPLATE_SYNTAX_REGEX =
  /\$\{|\$\(|\{\{|#\{|<%|\{%|%\(|^\{[\w.[\]'"()]*\}?$|\\x[\da-f]{2}.{0,3}\\|^%[\w.]+%|^%[sdvqr]$|^\$\d$|^__\w+__$|^@\w+@$/;
const SHELL_EXPANSION_REGEX = /\$\{\w+[}:]|^\$\(|^\$[A-Z_\d]+\//;
const SIGIL_VARIABLE_REGEX = /^(?:\\?\$(?:env:)?|[@:&*!#]{1,2}(?!\w*\d))([A-Za-z_][\w-]*)(?:$|[/.:[$(])/;
const PLACEHOLDER_TEXT_REGEX =
  /^<[^>]*>$|^<[a-z_-]+$|^\[[a-z_ -]*\]?$|\*{3}|•{3}|x{5}|^x+$|[_-]x{3,}$|\.{3}|…|^(?:your|insert|enter|replace|paste|put)(?:[ _-]|(?=api|pass|tok|key|sec))|[_-]your[_-]|[ _-]here$|^(?:change[_-]?(?:me|it|this)|placeholder|redacted|example|dummy|n\/a|pass(?:word|wd)?|pwd|secret|token|key)$/i;
const PATH_START_REGEX =
  /^(?:~|\.{1,2})[/\\]|^[A-Za-z]:[/\\]|^\/[a-z]{3,}\/|^\/Users\/|^\.[a-z]+$|^(?:[/\\][a-z\d]{1,8}){3}/;
const FILE_NAME_REGEX =
  /^[\w./\\@*-]*\.(?:pem|key|crt|cer|pub|p12|p8|pfx|jks|gpg|asc|json|ya?ml|toml|ini|conf|cfg|env|txt|md|xml|csv|log|[cm]?[jt]sx?|py|go|rs|rb|java|php|sh|html|png|jpg|pdf|zip|gz|db|sql)(?::[\d:-]*)?$/;
/** The start of a URI, which as a whole is not a secret. `findSecretsInUrls` finds the secrets inside one. */
const URI_PREFIX_REGEX =
  /^(?:[a-z][a-z\d+.:-]*:\/\/|(?:arn|env|file|vault|ssm|secretsmanager|ref|sha\d+):|sha(?:256|384|512)-)/i;
const CALL_OR_INDEX_REGEX = /^[([!&*]*((?:[A-Za-z_$][\w$]*(?:[?!]?\.|::|->))*[A-Za-z_]\w*)!?(?:[([{]|<[A-Za-z])/;
const MEMBER_ACCESS_REGEX = /^[A-Za-z_$][\w$-]*(?:(?:[?!]?\.|::|->)[A-Za-z_$][\w$-]*)+!?$/;
const TECHNICAL_TERM_REGEX =
  /^(?:(?:sha|md|base|utf|aes|rsa|[hrep]s|argon|pbkdf|oauth|ed|x|ecdsa|secp|u?int|[uif]|float|bytes|ipv|http|tls|v|cl|o)-?\d{1,5}(?:id|array|url|k_base|[kr]1|[-.]\w+)*|[\^~>=]*\d+(?:\.\d+)+|\d+\+?-?(?:ms|[smhdk]|mins?|px|r?em|[kmg]b|bits?|bytes?|chars?|characters?|digits?|hours?|days?)|\d{4}-\d\d-\d\d[\dT:.Z+-]*|#[\da-f]{3,8}|\d{1,3}(?:,\d{3})+|\d+\/\d+|(?:ctrl|cmd|alt|shift)\+.+|(?:required|nullable|string)\|.+|1password|2fa|auth0)$/i;

/** Whether the value is a variable, a template or a placeholder for a secret. */
export function isPlaceholder(value: string): boolean {
  if (value.includes(REDACTED.slice(0, -1)) || !/[\p{L}\d]/u.test(value)) return true;
  if (TEMPLATE_SYNTAX_REGEX.test(value) || PLACEHOLDER_TEXT_REGEX.test(value)) return true;
  const variable = SIGIL_VARIABLE_REGEX.exec(value)?.[1];
  return (
    variable !== undefined && !/[a-z]\d+[a-z]|\d{3}/.test(variable.replace(/k8s|e2e/, '')) && !looksRandom(variable)
  );
}

function isPath(value: string): boolean {
  if (PATH_START_REGEX.test(value) || FILE_NAME_REGEX.test(value)) return true;
  return /^[\w.-]*(?:\/[\w.-]*)+$/.test(value) && !looksRandom(value);
}

/** Whether a value found where a secret is expected is really something else, such as a reference, a path or code. */
export function isFalsePositive(value: string, isQuoted: boolean): boolean {
  if (looksLikeGeneratedPassword(value) && !value.includes(REDACTED))
    return [SHELL_EXPANSION_REGEX, URI_PREFIX_REGEX, FILE_NAME_REGEX, PATH_START_REGEX].some((pattern) =>
      pattern.test(value),
    );
  if (
    isPlaceholder(value) ||
    isPath(value) ||
    URI_PREFIX_REGEX.test(value) ||
    (value.length <= 35 && TECHNICAL_TERM_REGEX.test(value))
  )
    return true;
  const callee = isQuoted ? undefined : CALL_OR_INDEX_REGEX.exec(value)?.[1];
  if (callee !== undefined && !looksRandom(callee) && !/^[A-Za-z]+\d+[([{<]\w*\d/.test(value)) return true;
  return MEMBER_ACCESS_REGEX.test(value) && !looksRandom(value) && !/\d{2}$/.test(value);
}
