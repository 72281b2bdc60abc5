const FILE_NAME_REGEX = /[\w-]{1,100}(?:\.[\w-]{1,40}){1,3}/g;
/** Finds the words to search for file names. That search is slow, because it tries each word at every letter. */
const DOTTED_WORD_REGEX = /(?<![\w-])[\w-]+\.[\w.-]+/g;

/** The names of the files that a session has read or mentioned. Texts are searched only once a name is looked up. */
export class SeenFiles {
  private readonly names: Set<string> = new Set();
  private readonly unsearched: string[] = [];

  addNamesIn(text: string): void {
    this.unsearched.push(text);
  }

  has(name: string): boolean {
    for (const text of this.unsearched.splice(0)) {
      const dottedWords = text.match(DOTTED_WORD_REGEX)?.join(' ');
      for (const found of dottedWords?.match(FILE_NAME_REGEX) ?? []) this.names.add(found);
    }
    return this.names.has(name);
  }
}
