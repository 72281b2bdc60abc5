import { firstChars } from '../base/excerpt.ts';
import { findAllMatches } from '../base/matches.ts';
import { oneLine } from '../base/one-line.ts';
import { looksLikePastedLine } from '../signals/message-parts.ts';

export const MAX_SENTENCE_LENGTH = 240;
const MAX_LINE_LENGTH = 2000;
const MAX_SENTENCES = 200;

const CODE_FENCE_REGEX = /`{3,}|"""|^\s*~~~/g;
const OPENING_TAG_REGEX = /^\s*<([a-z][\w-]*)(?: [^>]*)?>/i;
const LOG_LINE_START_REGEX =
  /^\s*(?:[+>$#⎿●⏺❯×✗✖✘⚠│|@]\s|\/\/|\[[^\]]{1,40}\](?!\()|\d{2,4}[-:/]\d\d[-:/]\d\d|\S+:\d+[:)]|-{3} |(?:npm|pnpm|yarn) (?:err|warn|notice)\w*|(?:hint|help|remote|usage|tip|error|warn|warning|info|debug|fatal|notice|deprecated|system|assistant)\s?[:!\]])/i;
const LOG_LEVEL_PREFIX_REGEX = /^\s*(?:WARN|INFO|DEBUG|ERR|FATAL|DEPRECAT|NOTICE)/;
/** The rest of the line after these words, or else the next paragraph, is pasted text. */
const PASTE_LEAD_IN_REGEX =
  /\b(?:errors?|output|logs?|says|said|prints|printed|shows|got|get|getting|see|message|warning|trace|this|these|following|comments?|feedback|review|fail(?:s|ed|ing)?(?: with)?)(?<!\bI (?:\w{1,8} )?said)\s?[:：]|[A-Za-z](?:Error|Exception|Warning):|\bnpm (?:ERR|WARN)|报错[:：]|错误[:：]|提示[:：]/i;
const LONG_QUOTATION_REGEX = /["“](?:[^\s"“”]+ ){4}[^"“”]*["”]/g;
/** Phrases addressed to the agent, which do not appear in logs. */
const REPROACH_PHRASE_REGEX =
  /\b(?:I(?: have|'ve)?(?: already| just)? (?:told|asked) you|how many times|you keep|why did you)\b/i;
/** Wording that is common in users' messages and rare in program output. */
const HUMAN_WORDING_REGEX =
  /^\s*(?:[a-z]|No\b|[^\0-\x7f])|\b(?:I|[Ww]e|[Oo]ur|[Dd]on['’]t|[Ww]hy|Stop|[Aa]gain|Can you)\b|\?\s*$/;
const LIST_MARKER_REGEX = /^\s*(?:[-*•]|\d{1,2}[.)])\s+/;
const SENTENCE_BREAK_REGEX = /(?<=[.!?])(?<!\be\.g\.|\bi\.e\.|\bvs\.)\s+|(?<=[。！？])/;

function looksLikeProgramOutput(line: string): boolean {
  const prose = line.replace(/`[^`]{1,80}`|https?:\/\/\S+|(?<= )[\w@.~-]*[/_][\w./*-]*/g, 'name');
  return (
    LOG_LINE_START_REGEX.test(line) ||
    LOG_LEVEL_PREFIX_REGEX.test(line) ||
    looksLikePastedLine(prose.replace(LIST_MARKER_REGEX, ''))
  );
}

/** Yields the paragraphs outside code fences and tagged blocks, with an empty paragraph in place of each block. */
function* proseParagraphs(message: string): Generator<string[]> {
  let lines: string[] = [];
  let closing: string | null = null;
  for (const fullLine of message.split(/\r?\n/)) {
    if (closing !== null) {
      if (fullLine.includes(closing)) closing = null;
      continue;
    }
    const line = firstChars(fullLine, MAX_LINE_LENGTH);
    const fences = findAllMatches(CODE_FENCE_REGEX, line);
    const tag = OPENING_TAG_REGEX.exec(line)?.[1];
    if (tag) closing = fullLine.includes(`</${tag}>`) ? null : `</${tag}>`;
    else if (fences.length % 2 === 1) closing = fences[0]?.[0].trim() ?? null;
    const text = tag ? '' : line.slice(0, fences[0]?.index);
    const opensBlock = tag !== undefined || fences.length > 0;
    if (text.trim() !== '') lines.push(text);
    if (text.trim() !== '' && !opensBlock) continue;
    if (lines.length > 0) yield lines;
    if (opensBlock) yield [];
    lines = [];
  }
  if (lines.length > 0) yield lines;
}

/** The lines before any pasted text, and whether the paste is in this paragraph or the next. */
function linesBeforePaste(lines: string[]): { lead: string[]; paste: 'none' | 'here' | 'next' } {
  for (const [at, line] of lines.entries()) {
    const introduction = PASTE_LEAD_IN_REGEX.exec(line);
    const userText = introduction ? line.slice(0, introduction.index + introduction[0].length) : line;
    if (looksLikeProgramOutput(userText)) return { lead: lines.slice(0, at), paste: 'here' };
    const isLast = at === lines.length - 1 && userText === line.trimEnd();
    if (introduction) return { lead: [...lines.slice(0, at), userText], paste: isLast ? 'next' : 'here' };
  }
  return { lead: lines, paste: 'none' };
}

function splitIntoSentences(line: string): string[] {
  const text = oneLine(line.replace(LIST_MARKER_REGEX, '').replace(LONG_QUOTATION_REGEX, '"…"'));
  return text.split(SENTENCE_BREAK_REGEX).filter((each) => /\p{L}/u.test(each) && each.length <= MAX_SENTENCE_LENGTH);
}

/**
 * The sentences that the user typed rather than pasted. They can end up in a rules file, so doubtful lines are dropped:
 * logs contain plain prose too, and an unfenced log has no clear start or end.
 */
export function extractTypedSentences(message: string): string[] {
  const sentences: string[] = [];
  let [isFirst, expectsPaste, isAfterPaste] = [true, false, false];
  for (const lines of proseParagraphs(message)) {
    if (sentences.length >= MAX_SENTENCES) break;
    const { lead, paste }: ReturnType<typeof linesBeforePaste> =
      expectsPaste && lines.length > 0 ? { lead: [], paste: 'here' } : linesBeforePaste(lines);
    const mayBePasted = isAfterPaste || (paste === 'here' && !isFirst);
    const reminders = lines
      .slice(lead.length)
      .filter((line) => REPROACH_PHRASE_REGEX.test(line) && !looksLikeProgramOutput(line));
    const typed = [...lead.filter((line) => !mayBePasted || HUMAN_WORDING_REGEX.test(line)), ...reminders];
    for (const sentence of typed.flatMap(splitIntoSentences)) sentences.push(sentence);
    [isFirst, expectsPaste, isAfterPaste] = [false, paste === 'next', isAfterPaste || paste === 'here'];
  }
  return sentences;
}
