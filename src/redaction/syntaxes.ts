import type { ValuePosition } from './is-secret.ts';
import type { SecretKind } from './names.ts';

/** A name in a text, with the text just before it. */
export interface NameMention {
  name: string;
  before: string;
  end: number;
}

interface AssignmentCandidate extends NameMention {
  kind: SecretKind;
  link: string;
  /** The text from the start of the value on. */
  after: string;
}

/** One way of assigning a value to a name. */
interface AssignmentSyntax {
  /** The text between the name and the value. Every repetition in it must be bounded. */
  link: RegExp;
  /** `random`: only a random-looking value is a secret, whatever the name. Null if the syntax does not apply. */
  positionOf: (context: AssignmentCandidate) => ValuePosition | 'random' | null;
}

const QUOTE_SOURCE = String.raw`\\{0,3}["'\x60]`;
const QUOTE_LOOKAHEAD_SOURCE = `(?=(?:[bruL@]|u8)?${QUOTE_SOURCE})`;
const OPTIONAL_SPACES_SOURCE = String.raw`[ \t]{0,40}`;
const NAME_CLOSER_SOURCE = String.raw`(?:${QUOTE_SOURCE})?(?:\]|\[\d{0,4}\]|\*\*)?`;
const ASSIGNMENT_OPERATOR_SOURCE = String.raw`(?::=|=>|[?+]=|\|\|=|\?\?=|<-|=(?![=~])|:(?![:/]/|:)(?:\*\*(?= ))?|：)`;
const TYPE_ANNOTATION_SOURCE = String.raw`(?:\??: ?[&\w][\w.<>[\]|&'? ]{0,30}?| (?:string|(?:As )?String|\[\]byte|n?varchar\(\d{1,4}\)))`;
const VALUE_KEYWORD_SOURCE =
  '(?:(?:parameter|secret|plaintext|android:)?[_-]?value|default|content|secret-string|body)';
/** Words that say whose secret it is, as in "the password for the staging database". */
const OWNER_PHRASE_SOURCE = String.raw`(?: (?:for|of|on|to|from|in|at|I|we|you|für|de|del|du|da|do|para|pour|от|для)(?: [^\s:=,;]{0,40}[^\s:=,;.?!]){1,5}?)?`;
const LINKING_VERB_SOURCE = String.raw`(?:(?:'s| (?:is|was|are|will be|should be|would be|(?:has been |was |is )?(?:set|changed|reset|rotated|updated) to|to|ist|lautet|es|est|é|è|är|это))(?: (?:now|still|just|actually|currently|simply|this|here))?(?: ?:)?\s{1,4}| (?:here|below|again|now|value):\s{1,4}| ?(?:[:=—–]|->|→)\s{1,4}(?:\x60{3}\s)?| - | ?(?:是|为|為|は|는)[:：]? ?)`;

function stickyRegex(source: string): RegExp {
  return new RegExp(source, 'iy');
}

function isEnvVariableName(name: string): boolean {
  return /^[A-Z][A-Z\d]*_[A-Z\d_]+$/.test(name);
}

function isFlag(name: string): boolean {
  return /^--?[A-Za-z]/.test(name);
}

/** Whether the value is a single word that does not continue as a sentence. */
function isStandaloneValue(after: string): boolean {
  return /^\S+(?:$|[\r\n]| +(?:[-#|&(]|[\w.-]+ ?[:=]|(?:and|then|but|so|if|for|please)\b))|^\S+[.,] /.test(after);
}

function classifyAssignedValue({ name, before, link, after }: AssignmentCandidate): ValuePosition | 'random' {
  // `ok ? token : other` assigns nothing.
  if (before.endsWith('? ') && link.includes(' :')) return 'random';
  if (/^(?:[bruL@]|u8)?\\*["']/.test(after)) return name.toLowerCase() === 'token' ? 'prose' : 'literal';
  if (after.startsWith('`')) return 'prose';
  // In `NAME= next` the value is empty, and in `A: B: c` the next name follows.
  if (/^= +$/.test(link) || (/^[\w.-]+(?::(?:\s|$)|=[^=\s])/.test(after) && /\s$/.test(link))) return 'random';
  const isArgument = /^[A-Za-z_]+(?:[,;)}]| [}?|+])/.test(after);
  if (link === '=') {
    const isKeywordArgument = /[(,] ?$/.test(before) && /^\w+[,)]/.test(after);
    if (isKeywordArgument) return 'prose';
    return /^[a-z]+_[a-z_]+\b/.test(after) && /^[a-z_.]+$/.test(name) ? 'setting' : 'literal';
  }
  const isDeclaration = /\b(?:const|let|var|val|final) $/.test(before) || /^(?:this|self)\./.test(name);
  if (isDeclaration || (isArgument && !/\b(?:user|username|login)\b/i.test(before))) return 'prose';
  if (link.endsWith(':') || !isStandaloneValue(after)) return 'prose';
  return isEnvVariableName(name) && link.includes(':') ? 'literal' : 'setting';
}

const SETTER_COMMAND_REGEX = /\b(?:set|setenv|setx|set-env|ENV|ARG|define|SetEnv|put|add)(?: -{1,2}[\w-]+)* ["']?$/;
const NETRC_LOGIN_REGEX = /\blogin \S+\s+$/;

function classifyValueAfterSpace({
  name,
  before,
  kind,
  link,
  after,
}: AssignmentCandidate): ValuePosition | 'random' | null {
  if (after.startsWith('-')) return null;
  if (name === '--secret' && /^\w+=/.test(after)) return null;
  if (isFlag(name)) return /\b(?:the|a|an) `?$/.test(before) ? 'prose' : 'literal';
  // The last part of a path or a branch, and the end of a string, take no value.
  if (/[/|$]$/.test(before) || (/^["']/.test(link) && !/\bset/i.test(before))) return null;
  if (NETRC_LOGIN_REGEX.test(before) || /^(?:requirepass|masterauth)$/.test(name)) return 'setting';
  if (SETTER_COMMAND_REGEX.test(before) && (/[_.]|[a-z][A-Z]/.test(name) || /config(?:ure)? set /.test(before)))
    return 'setting';
  if (name === 'PASSWORD' && after.startsWith("'")) return 'literal';
  if (kind === 'key') return 'random';
  if (kind === 'possible')
    return /key|pat|salt/i.test(name) || name === 'AUTH' || isEnvVariableName(name) ? 'random' : null;
  if (/^(?:pass|secret|pin|authorization)$/i.test(name) && !/\b(?:with|and|enable|user \S+) $/.test(before))
    return 'random';
  return /^["'`][^"'`]* /.test(after) && !/pass(?:word|phrase)/i.test(name) ? null : 'prose';
}

function classifySecondArgument({ name, before }: AssignmentCandidate): ValuePosition | null {
  if (!/["':]$/.test(before)) return null;
  const isSetter = /(?:define|set|put|env|environ\.get|property|header|add)\w{0,20}\( ?\\*["':]$/i.test(before);
  return isSetter || isFlag(name) ? 'literal' : 'prose';
}

/** In "The password is swordfish.", the last word counts as a password unless it is a common word. */
function classifyValueInSentence({ kind, name, link, after }: AssignmentCandidate): ValuePosition | 'random' {
  if (/^(?:pass|pin)$/i.test(name) && !/^ is |^ ?[:=]/.test(link)) return 'random';
  if (/^\W* - $/.test(link) && kind !== 'password') return 'random';
  if (kind === 'password' && /\bis:? $/.test(link) && /^\d{4,}(?:$|[.,])/.test(after)) return 'setting';
  if (kind !== 'password' || !/(?:\bis:?|(?:set|changed|reset) to) $/.test(link)) return 'prose';
  if (/^["'“‘]/.test(after)) return 'literal';
  return /^(?:[a-z]{7,}|[a-z]+(?:-[a-z]+){2,})(?:$|[\n,]|\.(?:\s|$))/i.test(after) ? 'setting' : 'prose';
}

/** The ways in which a value can follow its name, tried in this order. */
export const ASSIGNMENT_SYNTAXES: AssignmentSyntax[] = [
  // token: string = "x"
  { link: stickyRegex(`${TYPE_ANNOTATION_SOURCE} ?= ?${QUOTE_LOOKAHEAD_SOURCE}`), positionOf: () => 'literal' },
  // ${PASSWORD:-x}
  { link: /:[-=]?/y, positionOf: ({ before }) => (before.endsWith('${') ? 'setting' : null) },
  // NAME=x, "name": "x", name := x, env["NAME"] = "x"
  {
    link: stickyRegex(
      `${NAME_CLOSER_SOURCE}${OPTIONAL_SPACES_SOURCE}${ASSIGNMENT_OPERATOR_SOURCE}${OPTIONAL_SPACES_SOURCE}`,
    ),
    positionOf: classifyAssignedValue,
  },
  // The value is on the line after its name.
  {
    link: stickyRegex(String.raw`${NAME_CLOSER_SOURCE} ?[:=]\r?\n\s{0,40}`),
    positionOf: ({ after }) => (/^\S+:/.test(after) ? null : 'prose'),
  },
  // password = SecretStr("x"), key = []byte("x")
  {
    link: stickyRegex(
      String.raw`${NAME_CLOSER_SOURCE}${TYPE_ANNOTATION_SOURCE}? ?${ASSIGNMENT_OPERATOR_SOURCE} ?(?:new )?[\w.:[\]]{1,40}\( ?${QUOTE_LOOKAHEAD_SOURCE}`,
    ),
    positionOf: ({ link }) =>
      /str|byte|from|some|secret|encode|hash/i.test(link) && !/get|read|load|env/i.test(link) ? 'prose' : null,
  },
  // env.TOKEN || "x", password == "x"
  {
    link: stickyRegex(String.raw`${NAME_CLOSER_SOURCE}\)? ?(?:\|\||\?\?|\?:|or|[=!]==?) ?${QUOTE_LOOKAHEAD_SOURCE}`),
    positionOf: () => 'prose',
  },
  // define("NAME", "x"), ["--password", "x"]
  {
    link: stickyRegex(`(?:${QUOTE_SOURCE})?, ?(?:default=)?${QUOTE_LOOKAHEAD_SOURCE}`),
    positionOf: classifySecondArgument,
  },
  // setPassword("x")
  {
    link: stickyRegex(String.raw`\( ?${QUOTE_LOOKAHEAD_SOURCE}`),
    positionOf: ({ name }) => {
      if (/(?:^|\.)(?:get|read|load|fetch|find|has|delete|remove|require|access)/i.test(name)) return null;
      return /(?:^|\.)(?:set|with)|\.password$/i.test(name) ? 'literal' : 'prose';
    },
  },
  // <password>x</password>, <entry key="password">x</entry>
  {
    link: stickyRegex(String.raw`(?:${QUOTE_SOURCE})?(?: [\w:]{1,20}="[^"<>]{0,80}"){0,3}>\s{0,40}`),
    positionOf: ({ before, after }) =>
      /<(?:\w+:)?$|(?:name|key)=\\?["']$/.test(before) && /^(?:[^\s<]+\s*(?:<\/|$)|<!\[)/.test(after)
        ? 'literal'
        : null,
  },
  // <key>Password</key> <string>x</string>
  { link: /<\/(?:key|name)>\s{0,40}<(?:string|value)>/y, positionOf: () => 'literal' },
  // name="password" value="x", {"name": "TOKEN", "value": "x"}, --name password --value x
  {
    link: stickyRegex(
      String.raw`(?:${QUOTE_SOURCE})?(?:: ?\{| \{|[,:])?\s{0,40}(?:(?:--)?(?:type|sensitive|description|vault-name|repo)(?:\s{0,20}=\s{0,2}| )(?:"[^"]{0,80}"|[\w/-]{1,40})\s{1,40}){0,3}(?:(?:--|-)${VALUE_KEYWORD_SOURCE}[ =]|(?:${QUOTE_SOURCE})?${VALUE_KEYWORD_SOURCE}(?:${QUOTE_SOURCE})?${OPTIONAL_SPACES_SOURCE}[:=]>? ?)`,
    ),
    positionOf: () => 'setting',
  },
  // | password | x |
  {
    link: /[`*]{0,2} {0,40}\| {1,40}/y,
    positionOf: ({ before, after }) => (/\|[\w `*]*$/.test(before) && /^\S+ *(?:\||$)/.test(after) ? 'prose' : null),
  },
  // --token x, setenv NAME x, log in with password x
  { link: stickyRegex(String.raw`(?:["'](?= ))?(?:[ \t]{1,40}(?:\\\s{1,40})?)`), positionOf: classifyValueAfterSpace },
  // The password for the database is x
  {
    link: stickyRegex(String.raw`[\x60*"]{0,2}(?: \([^()]{1,30}\))?${OWNER_PHRASE_SOURCE}${LINKING_VERB_SOURCE}`),
    positionOf: classifyValueInSentence,
  },
  // I pasted the token here x. Hashes have no capitals, and ids have a prefix such as `req_`.
  {
    link: /[ ,?!](?:[^\n.=:]{0,60}?[ "'`(])?(?=[A-Za-z\d]{20})/y,
    positionOf: ({ kind, after }) =>
      kind !== 'possible' && /^(?=\w*[A-Z])(?=\w*[a-z])\w*\d/.test(after) ? 'random' : null,
  },
];
