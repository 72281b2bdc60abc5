import { isSecret } from './is-secret.ts';
import { endOf, matchAt, matchesOf, type Span } from './spans.ts';
import { spanOf, type Value, valueAt } from './values.ts';

const WORD = String.raw`[^\s-]\S{0,200}`;
/** The `user` of `user:password`. It captures an opening quote, because the same quote ends the password. */
const USER = String.raw`(["']?)[^\s:"']{0,100}`;
const LOGIN =
  '(?:docker|podman|buildah|nerdctl|skopeo|oras|crane|helm|az|oc|cf|argocd|fly|jf|npm)(?: registry| acr| auth)? login';

/** Each program, with a pattern for the arguments that come just before its password. */
const PROGRAMS: [name: string, beforePassword: string][] = [
  ['curl', ` (?:-[a-zA-Z]{0,5}[uU] ?|--(?:proxy-)?user[ =])${USER}:`],
  // An API key as the user, with no password
  ['curl', String.raw` (?:-u ?|--user[ =])["']?(?=[\w-]{20,200}:(?:["'\s]|$))`],
  ['https?|xh|ab|hey', ` (?:-[aA] |--auth[ =])${USER}:`],
  [String.raw`mysql\w{0,10}|mariadb(?:-\w{1,10})?|mycli`, String.raw` -p(?=\S)`],
  ['mysqladmin', ' password '],
  ['mongo(?:sh|dump|restore|export|import|stat)?|cqlsh|cypher-shell|couchbase-cli|nxc|crackmapexec', ' -p ?'],
  ['sqlcmd|bcp|osql|isql|tsql|mosquitto_(?:pub|sub)|ipmitool', ' -P ?'],
  ['(?:redis|valkey|keydb)-cli', String.raw` (?:-a|(?:AUTH|auth)(?: \w{1,40}(?= [^\s-]\S{5}))?) `],
  ['sshpass', '(?<=sshpass(?: -v)?) -p ?'],
  [LOGIN, ' -p[ =]?'],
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
    String.raw`(?<=htpasswd(?: -\w{1,6}){0,3}) -(?=\w{0,5}b)(?:(?=\w{0,5}n)\w{1,6}(?: -\w{1,6}(?: \d{1,2})?){0,3}|\w{1,6}(?: -\w{1,6}(?: \d{1,2})?){0,3} ${WORD}) ${WORD} `,
  ],
  ['gh secret set', ' (?:-b ?|--body[ =])'],
  ['az keyvault secret set|aws ssm put-parameter|aws secretsmanager', ' --(?:value|secret-string)[ =](?!.?[{])'],
  [LOGIN, ' <<< ?'],
  ['rabbitmqctl', ` (?:add_user|change_password|authenticate_user) ${WORD} `],
  ['mc alias set', `(?<=set) ${WORD} ${WORD} ${WORD} `],
  ['wpa_passphrase|net user', `(?<=passphrase|user) ${WORD} `],
  ['lftp', String.raw` -u (["']?)[^\s,"']{1,100},`],
  ['sqlplus|expdp|impdp|rman', String.raw` \w{1,40}/(?=[^\s/@]{1,100}(?:@|\s|$))`],
  ['plink|pscp|psftp', ' -pw '],
  ['snmp(?:walk|get|set|bulkwalk)', ' -[cAX] '],
  ['ConvertTo-SecureString', '(?<=SecureString)(?: -AsPlainText| -Force){0,2}(?: -String)? (?!-)'],
];
const RULES = PROGRAMS.map(([name, beforePassword]) => ({
  name: new RegExp(`^(?:${name})$`),
  beforePassword: new RegExp(beforePassword, 'g'),
}));
const PROGRAM = new RegExp(String.raw`(?<![\w.-])(${PROGRAMS.map(([name]) => name).join('|')})(?:\.exe)?(?= )`, 'g');

/** The input has its lines joined by spaces, so the name of a common program also ends a command. */
const COMMAND_END =
  /(?<!\\\r?)\n| (?:\|\|?|&&) |; |(?<! -\w) (?:mkdir|ssh|scp|docker|kubectl|git|cp|ls|ps|grep|find|tar|npm|npx|cargo|pytest|tsc) |$/g;

function passwordAt(text: string, at: number, openQuote: string | undefined): Value {
  const value = valueAt(text, at);
  const length = openQuote ? text.slice(at, at + 100).indexOf(openQuote) : -1;
  return length < 0 ? value : { text: text.slice(at, at + length), start: at, quote: openQuote ?? '' };
}

function isPassword(value: Value): boolean {
  return !/^-|^\d{1,5}:\d{1,5}$/.test(value.text) && isSecret(value, 'password', 'literal');
}

function findInArguments(text: string): Span[] {
  const spans: Span[] = [];
  // Avoids searching a command again when the program's name appears in its own arguments.
  const searchedTo = new Map<RegExp, number>();
  let commandEnd = -1;
  for (const program of matchesOf(PROGRAM, text)) {
    if (commandEnd < endOf(program)) commandEnd = matchAt(COMMAND_END, text, endOf(program))?.index ?? text.length;
    for (const { name, beforePassword } of RULES) {
      if (program.index < (searchedTo.get(beforePassword) ?? 0) || !name.test(program[1] ?? '')) continue;
      let from = 0;
      for (const flag of matchesOf(beforePassword, text.slice(program.index, commandEnd))) {
        const at = program.index + endOf(flag);
        const value = at < from ? null : passwordAt(text, at, flag[1]);
        if (!value || !isPassword(value)) continue;
        const span = spanOf(text, value);
        spans.push(span);
        from = span[1];
      }
      searchedTo.set(beforePassword, Math.max(from, commandEnd));
    }
  }
  return spans;
}

const ECHO = /\b(?:echo(?: -n| -e)?|printf(?: ["']?%s(?:\\n)?["']?)?) /g;
const READS_SECRET =
  /^\\?["']? ?\| ?[^|;\n]{0,160}?(?:--(?:password|passphrase|token|secret)-(?:stdin|fd)|--with-(?:api-key|token)|sudo -k?S|(chpasswd)|passwd --stdin|secrets? (?:set|put|create|versions add)|cryptsetup|kinit|vercel env add)/;

function findInPipes(text: string): Span[] {
  if (!text.includes('|')) return [];
  return matchesOf(ECHO, text).flatMap((echo): Span[] => {
    const value = valueAt(text, endOf(echo));
    const end = value.start + value.text.length;
    const reader = READS_SECRET.exec(text.slice(end, end + 200));
    if (!reader) return [];
    const userLength = reader[1] ? value.text.indexOf(':') + 1 : 0;
    return isPassword({ ...value, text: value.text.slice(userLength) }) ? [[value.start + userLength, end]] : [];
  });
}

/** Finds passwords that are passed to a program by a short flag, as a positional argument or on stdin. */
export function findInCommands(text: string): Span[] {
  return [...findInArguments(text), ...findInPipes(text)];
}
