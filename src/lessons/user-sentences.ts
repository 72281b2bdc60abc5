import { head, oneLine } from '../base/excerpt.ts';
import { isPasted } from '../signals/message-parts.ts';

export const MAX_SENTENCE_LENGTH = 240;
const MAX_LINE_LENGTH = 2000;
const MAX_SENTENCES = 200;

const FENCE = /```|"""|^\s*~~~/g;
const OPENING_TAG = /^\s*<([a-z][\w-]*)(?: [^>]*)?>/i;
const LOG_LINE =
  /^\s*(?:[+>$#⎿●⏺❯×✗✖✘⚠│|@]\s|\/\/|\[[^\]]{1,40}\](?!\()|\d{2,4}[-:/]\d\d[-:/]\d\d|\S+:\d+[:)]|-{3} |(?:npm|pnpm|yarn) (?:err|warn|notice)\w*|(?:hint|help|remote|usage|tip|error|warn|warning|info|debug|fatal|notice|deprecated|system|assistant)\s?[:!\]])/i;
const LOG_LEVEL = /^\s*(?:WARN|INFO|DEBUG|ERR|FATAL|DEPRECAT|NOTICE)/;
/** The rest of the line after these words, or else the next paragraph, is pasted text. */
const INTRODUCES_PASTE =
  /\b(?:errors?|output|logs?|says|said|prints|printed|shows|got|get|getting|see|message|warning|trace|this|these|following|comments?|feedback|review|fail(?:s|ed|ing)?(?: with)?)(?<!\bI (?:\w{1,8} )?said)\s?[:：]|[A-Za-z](?:Error|Exception|Warning):|\bnpm (?:ERR|WARN)|报错[:：]|错误[:：]|提示[:：]/i;
const LONG_QUOTATION = /["“](?:[^\s"“”]+ ){4}[^"“”]*["”]/g;
/** Phrases addressed to the agent, which do not appear in logs. */
const ADDRESSES_AGENT =
  /\b(?:I(?: have|'ve)?(?: already| just)? (?:told|asked) you|how many times|you keep|why did you)\b/i;
/** Wording that is common in users' messages and rare in program output. */
const LOOKS_TYPED =
  /^\s*(?:[a-z]|No\b|[^\0-\x7f])|\b(?:I|[Ww]e|[Oo]ur|[Dd]on['’]t|[Ww]hy|Stop|[Aa]gain|Can you)\b|\?\s*$/;
const LIST_MARK = /^\s*(?:[-*•]|\d{1,2}[.)])\s+/;
const SENTENCE_END = /(?<=[.!?])(?<!\be\.g\.|\bi\.e\.|\bvs\.)\s+|(?<=[。！？])/;

function isOutput(line: string): boolean {
  const prose = line.replace(/`[^`]{1,80}`|https?:\/\/\S+|(?<= )[\w@.~-]*[/_][\w./*-]*/g, 'name');
  return LOG_LINE.test(line) || LOG_LEVEL.test(line) || isPasted(prose.replace(LIST_MARK, ''));
}

/** Yields the paragraphs outside code fences and tagged blocks, with an empty paragraph in place of each block. */
function* paragraphsOf(message: string): Generator<string[]> {
  let lines: string[] = [];
  let closing: string | null = null;
  for (const fullLine of message.split(/\r?\n/)) {
    if (closing !== null) {
      if (fullLine.includes(closing)) closing = null;
      continue;
    }
    const line = head(fullLine, MAX_LINE_LENGTH);
    const fences = [...line.matchAll(FENCE)];
    const tag = OPENING_TAG.exec(line)?.[1];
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
    const introduction = INTRODUCES_PASTE.exec(line);
    const userText = introduction ? line.slice(0, introduction.index + introduction[0].length) : line;
    if (isOutput(userText)) return { lead: lines.slice(0, at), paste: 'here' };
    const isLast = at === lines.length - 1 && userText === line.trimEnd();
    if (introduction) return { lead: [...lines.slice(0, at), userText], paste: isLast ? 'next' : 'here' };
  }
  return { lead: lines, paste: 'none' };
}

function sentencesOf(line: string): string[] {
  const text = oneLine(line.replace(LIST_MARK, '').replace(LONG_QUOTATION, '"…"'));
  return text.split(SENTENCE_END).filter((each) => /\p{L}/u.test(each) && each.length <= MAX_SENTENCE_LENGTH);
}

/**
 * The sentences that the user typed rather than pasted. They can end up in a rules file, so doubtful lines are dropped:
 * logs contain plain prose too, and an unfenced log has no clear start or end.
 */
export function userSentences(message: string): string[] {
  const sentences: string[] = [];
  let [isFirst, expectsPaste, isAfterPaste] = [true, false, false];
  for (const lines of paragraphsOf(message)) {
    if (sentences.length >= MAX_SENTENCES) break;
    const { lead, paste }: ReturnType<typeof linesBeforePaste> =
      expectsPaste && lines.length > 0 ? { lead: [], paste: 'here' } : linesBeforePaste(lines);
    const mayBePasted = isAfterPaste || (paste === 'here' && !isFirst);
    const reminders = lines.slice(lead.length).filter((line) => ADDRESSES_AGENT.test(line) && !isOutput(line));
    sentences.push(
      ...[...lead.filter((line) => !mayBePasted || LOOKS_TYPED.test(line)), ...reminders].flatMap(sentencesOf),
    );
    [isFirst, expectsPaste, isAfterPaste] = [false, paste === 'next', isAfterPaste || paste === 'here'];
  }
  return sentences;
}
