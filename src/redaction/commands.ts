import { findAllMatches, matchAt, matchEnd } from '../base/matches.ts';
import { isSecret } from './is-secret.ts';
import type { Span } from './spans.ts';
import { type CandidateValue, fullValueSpan, readValueAt } from './values.ts';

const OPERAND_SOURCE = String.raw`[^\s-]\S{0,200}`;
/** The `user` of `user:password`. It captures an opening quote, because the same quote ends the password. */
const USERNAME_SOURCE = String.raw`(["']?)[^\s:"']{0,100}`;
const LOGIN_COMMAND_SOURCE =
  '(?:docker|podman|buildah|nerdctl|skopeo|oras|crane|helm|az|oc|cf|argocd|fly|jf|npm)(?: registry| acr| auth)? login';

/** Each program, with a pattern for the arguments that come just before its password. */
const PASSWORD_ARGUMENT_SOURCES: [name: string, beforePassword: string][] = [
  ['curl', ` (?:-[a-zA-Z]{0,5}[uU] ?|--(?:proxy-)?user[ =])${USERNAME_SOURCE}:`],
  // An API key as the user, with no password
  ['curl', String.raw` (?:-u ?|--user[ =])["']?(?=[\w-]{20,200}:(?:["'\s]|$))`],
  ['https?|xh|ab|hey', ` (?:-[aA] |--auth[ =])${USERNAME_SOURCE}:`],
  [String.raw`mysql\w{0,10}|mariadb(?:-\w{1,10})?|mycli`, String.raw` -p(?=\S)`],
  ['mysqladmin', ' password '],
  ['mongo(?:sh|dump|restore|export|import|stat)?|cqlsh|cypher-shell|couchbase-cli|nxc|crackmapexec', ' -p ?'],
  ['sqlcmd|bcp|osql|isql|tsql|mosquitto_(?:pub|sub)|ipmitool', ' -P ?'],
  ['(?:redis|valkey|keydb)-cli', String.raw` (?:-a|(?:AUTH|auth)(?: \w{1,40}(?= [^\s-]\S{5}))?) `],
  ['sshpass', '(?<=sshpass(?: -v)?) -p ?'],
  [LOGIN_COMMAND_SOURCE, ' -p[ =]?'],
  ['(?:vault|cargo|wandb) login', String.raw`(?<=login(?: -\S{1,60}){0,4}) (?=[\w.-]{16})(?!-)`],
  ['nuget push', ' -k '],
  ['doctl', ' -t '],
  ['useradd|usermod', ' -p '],
  ['net use', String.raw` /user:\S{1,100} (?!/)`],
  ['ldap(?:search|add|modify|delete|passwd|whoami|compare)', ' -w ?|(?<=ldappasswd.{0,200}) -[sa] '],
  ['smbclient|rpcclient|smbget|smbmap', String.raw` (?:-U ?|--user[ =])(["']?)[^\s%"']{1,100}%`],
  ['zip|unzip|zipcloak', ' -[a-z]{0,3}P ?'],
  ['7z[az]?|rar|unrar', String.raw` -h?p(?=\S)`],
  ['openssl', String.raw` (["']?)pass:| -[kK] |(?<=passwd(?: -\w{1,6}){0,3}) (?!-)`],
  ['ssh-keygen', ' -[NP] '],
  ['security', '(?<=-(?:password|keychain)(?: .{0,200})?) -[wp] |(?<=security import .{0,200}) -P '],
  [
    'htpasswd',
    String.raw`(?<=htpasswd(?: -\w{1,6}){0,3}) -(?=\w{0,5}b)(?:(?=\w{0,5}n)\w{1,6}(?: -\w{1,6}(?: \d{1,2})?){0,3}|\w{1,6}(?: -\w{1,6}(?: \d{1,2})?){0,3} ${OPERAND_SOURCE}) ${OPERAND_SOURCE} `,
  ],
  ['gh secret set', ' (?:-b ?|--body[ =])'],
  ['az keyvault secret set|aws ssm put-parameter|aws secretsmanager', ' --(?:value|secret-string)[ =](?!.?[{])'],
  [LOGIN_COMMAND_SOURCE, ' <<< ?'],
  ['rabbitmqctl', ` (?:add_user|change_password|authenticate_user) ${OPERAND_SOURCE} `],
  ['mc alias set', `(?<=set) ${OPERAND_SOURCE} ${OPERAND_SOURCE} ${OPERAND_SOURCE} `],
  ['wpa_passphrase|net user', `(?<=passphrase|user) ${OPERAND_SOURCE} `],
  ['lftp', String.raw` -u (["']?)[^\s,"']{1,100},`],
  ['sqlplus|expdp|impdp|rman', String.raw` \w{1,40}/(?=[^\s/@]{1,100}(?:@|\s|$))`],
  ['plink|pscp|psftp', ' -pw '],
  ['snmp(?:walk|get|set|bulkwalk)', ' -[cAX] '],
  ['ConvertTo-SecureString', '(?<=SecureString)(?: -AsPlainText| -Force){0,2}(?: -String)? (?!-)'],
];
const PASSWORD_ARGUMENT_REGEXES = PASSWORD_ARGUMENT_SOURCES.map(([name, beforePassword]) => ({
  name: new RegExp(`^(?:${name})$`),
  beforePassword: new RegExp(beforePassword, 'g'),
}));
const PASSWORD_PROGRAM_REGEX = new RegExp(
  String.raw`(?<![\w.-])(${PASSWORD_ARGUMENT_SOURCES.map(([name]) => name).join('|')})(?:\.exe)?(?= )`,
  'g',
);

/** Where a shell command ends. Lines may be joined by spaces, so the name of a common program also ends one. */
const COMMAND_END_REGEX =
  /(?<!\\\r?)\n| (?:\|\|?|&&) |; |(?<! -\w) (?:mkdir|ssh|scp|docker|kubectl|git|cp|ls|ps|grep|find|tar|npm|npx|cargo|pytest|tsc) |$/g;

function readPasswordAt(text: string, at: number, openQuote: string | undefined): CandidateValue {
  const value = readValueAt(text, at);
  const length = openQuote ? text.slice(at, at + 100).indexOf(openQuote) : -1;
  return length < 0 ? value : { text: text.slice(at, at + length), start: at, quote: openQuote ?? '' };
}

function isPassword(value: CandidateValue): boolean {
  return !/^-|^\d{1,5}:\d{1,5}$/.test(value.text) && isSecret(value, 'password', 'literal');
}

function findPasswordArguments(text: string): Span[] {
  const spans: Span[] = [];
  // Avoids searching a command again when the program's name appears in its own arguments.
  const searchedTo = new Map<RegExp, number>();
  let commandEnd = -1;
  for (const program of findAllMatches(PASSWORD_PROGRAM_REGEX, text)) {
    if (commandEnd < matchEnd(program))
      commandEnd = matchAt(COMMAND_END_REGEX, text, matchEnd(program))?.index ?? text.length;
    for (const { name, beforePassword } of PASSWORD_ARGUMENT_REGEXES) {
      if (program.index < (searchedTo.get(beforePassword) ?? 0) || !name.test(program[1] ?? '')) continue;
      let from = 0;
      for (const flag of findAllMatches(beforePassword, text.slice(program.index, commandEnd))) {
        const at = program.index + matchEnd(flag);
        const value = at < from ? null : readPasswordAt(text, at, flag[1]);
        if (!value || !isPassword(value)) continue;
        const span = fullValueSpan(text, value);
        spans.push(span);
        from = span[1];
      }
      searchedTo.set(beforePassword, Math.max(from, commandEnd));
    }
  }
  return spans;
}

const ECHO_OR_PRINTF_REGEX = /\b(?:echo(?: -n| -e)?|printf(?: ["']?%s(?:\\n)?["']?)?) /g;
const PIPE_TO_SECRET_READER_REGEX =
  /^\\?["']? ?\| ?[^|;\n]{0,160}?(?:--(?:password|passphrase|token|secret)-(?:stdin|fd)|--with-(?:api-key|token)|sudo -k?S|(chpasswd)|passwd --stdin|secrets? (?:set|put|create|versions add)|cryptsetup|kinit|vercel env add)/;

function findPipedPasswords(text: string): Span[] {
  if (!text.includes('|')) return [];
  return findAllMatches(ECHO_OR_PRINTF_REGEX, text).flatMap((echo): Span[] => {
    const value = readValueAt(text, matchEnd(echo));
    const end = value.start + value.text.length;
    const reader = PIPE_TO_SECRET_READER_REGEX.exec(text.slice(end, end + 200));
    if (!reader) return [];
    const userLength = reader[1] ? value.text.indexOf(':') + 1 : 0;
    return isPassword({ ...value, text: value.text.slice(userLength) }) ? [[value.start + userLength, end]] : [];
  });
}

/** Finds passwords that are passed to a program by a short flag, as a positional argument or on stdin. */
export function findSecretsInCommands(text: string): Span[] {
  return [...findPasswordArguments(text), ...findPipedPasswords(text)];
}
