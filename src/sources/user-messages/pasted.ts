const OPENING_TAG_REGEX = /<pasted_content(?: id="\w{1,40}")?>/g;

/** A fence longer than any run of backticks in the text, so that the text cannot close it. */
function toFencedBlock(text: string): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${text}\n${fence}`;
}

/** Removes the tags around pasted text. Beside typed words a paste is someone else's text, so it becomes a quotation. */
export function withQuotedPastes(text: string): string {
  const parts: { text: string; isPaste: boolean }[] = [];
  let from = 0;
  for (const { 0: opening, index } of text.matchAll(OPENING_TAG_REGEX)) {
    if (index < from) continue;
    const closing = `</${opening.slice(1)}`;
    const end = text.indexOf(closing, index);
    if (end < 0) break;
    parts.push(
      { text: text.slice(from, index).trim(), isPaste: false },
      { text: text.slice(index + opening.length, end).trim(), isPaste: true },
    );
    from = end + closing.length;
  }
  const filled = [...parts, { text: text.slice(from).trim(), isPaste: false }].filter((part) => part.text !== '');
  const hasTypedWords = filled.some(({ isPaste }) => !isPaste);
  return filled.map((part) => (part.isPaste && hasTypedWords ? toFencedBlock(part.text) : part.text)).join('\n\n');
}
