export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}

/** Splits a name in snake, kebab, camel, dotted or upper case into words and numbers. */
export function splitIdentifier(name: string): string[] {
  return name.match(/[A-Z]?[a-zà-ÿ]+|[A-Z]+(?![a-z])|\d+|[а-яё]+|[А-ЯЁ][а-яё]+|[А-ЯЁ]+/g) ?? [];
}

/** Types, keywords and constants, and the words that most often follow "password" or "token" in a sentence. */
const COMMON_WORDS = wordSet(`
  true false yes no on off none null nil undefined nan void any unknown never default auto always empty blank unset
  string str text char varchar nvarchar bytes byte bytea blob buffer int integer bigint number float bool boolean
  object array list dict map set vec uuid date hash option optional required readonly secretstr securestring
  await async new this self super typeof function func def lambda return yield const let var val import export not
  include omit inherit read write strict lax basic bearer digest oauth jwt ntlm kerberos bcrypt scrypt plain plaintext
  cleartext env environment stdin prompt ask file keychain keyring vault config settings input value data args params
  options opts props body form payload request response result user username email login name host port form hidden
  the a an and or but nor if then else when while where which what who why how that these those it its is are was were
  be been being has have had do does did can cannot could will would shall should must may might need needs to of in at
  by for from with without into onto via per as so than too also only just still now again here there above below same
  other another each every all some both either one two three see use uses get gets put add run make check keep take
  you your yours we our my mine me they their them his her please instead before after because since until unless
  wrong right correct incorrect valid invalid bad good fine okay weak strong short long old current previous next
  secure insecure unsafe safe secret private public visible invisible present absent mandatory necessary unnecessary
  different identical similar unique random simple complex common stale gone lost sent shown known given taken
  written rewritten forgotten forgot broken stolen chosen kept left reset change update create delete remove enter
  confirm verify test tests pass fail error failure success mismatch match matches ready done todo tbd fixme
  field fields flag flags argument parameter param variable header column policy manager support auth works fails
  somewhere nowhere elsewhere anywhere everywhere whatever something nothing anything already correct temporary
  permanent minimum maximum length least most less more very enough overkill irrelevant important inconsistent
  obsolete incomplete unclear garbage gibberish nonsense numeric alphanumeric lowercase uppercase constant dynamic
  static hardcoded internal external inside outside undefined opaque separate accurate complete standard inline
  falsch richtig korrekt erforderlich abgelaufen leer nicht incorrecta incorrecto obligatoria requerida incorrecte
  invalide requis obligatoire incorreta errata verkeerd
`);
const SUFFIXED_ENGLISH_WORD_REGEX =
  /^[a-z]{2,}(?:ed|ing|ly|[ts]ions?|[ai]ble|ive|ment|ness|less|ful|ous|ity|[ae]nce|ical)$/;

export function isCommonWord(word: string): boolean {
  const lower = word.toLowerCase();
  return COMMON_WORDS.has(lower) || (SUFFIXED_ENGLISH_WORD_REGEX.test(lower) && isPronounceable(lower));
}

const SHORT_WORDS_AND_ACRONYMS = wordSet(`
  id db by to of in on is as at or my no up ui io js ts go ci pr os ok ip pw
  jwt ssh ssl tls src cfg ctx str msg pwd sql http https html css xml cmd tmp std npm sdk csv pdf dns url gcp smtp csrf
`);

export function isPronounceable(word: string): boolean {
  const lower = word.toLowerCase();
  if (SHORT_WORDS_AND_ACRONYMS.has(lower)) return true;
  return (
    lower.length >= 3 &&
    /[aeiouy]/.test(lower) &&
    !/[^aeiouy]{6}|q[^ul]|j[^aeiouswp]|[xz][jkqvxg]|v[bfhjkqwxz]/.test(lower)
  );
}
