import { head, oneLine } from '../base/excerpt.ts';
import { isPasted } from '../signals/own-words.ts';

export const LONGEST_SENTENCE = 240;
const LONGEST_LINE = 2000;
const MOST_SENTENCES = 200;

const FENCE = /```|"""|^\s*~~~/g;
const OPENING_TAG = /^\s*<([a-z][\w-]*)(?: [^>]*)?>/i;
const LOG_LINE =
  /^\s*(?:[+>$#⎿●⏺❯×✗✖✘⚠│|@]\s|\/\/|\[[^\]]{1,40}\](?!\()|\d{2,4}[-:/]\d\d[-:/]\d\d|\S+:\d+[:)]|-{3} |(?:npm|pnpm|yarn) (?:err|warn|notice)\w*|(?:hint|help|remote|usage|tip|error|warn|warning|info|debug|fatal|notice|deprecated|system|assistant)\s?[:!\]])/i;
const LOG_LEVEL = /^\s*(?:WARN|INFO|DEBUG|ERR|FATAL|DEPRECAT|NOTICE)/;
/** What follows these words, in their line or as the next paragraph, is somebody else's. */
const HANDS_OVER =
  /\b(?:errors?|output|logs?|says|said|prints|printed|shows|got|get|getting|see|message|warning|trace|this|these|following|comments?|feedback|review|fail(?:s|ed|ing)?(?: with)?)(?<!\bI (?:\w{1,8} )?said)\s?[:：]|[A-Za-z](?:Error|Exception|Warning):|\bnpm (?:ERR|WARN)|报错[:：]|错误[:：]|提示[:：]/i;
const LONG_QUOTATION = /["“](?:[^\s"“”]+ ){4}[^"“”]*["”]/g;
/** No log reminds the agent of anything. */
const ADDRESSES_AGENT =
  /\b(?:I(?: have|'ve)?(?: already| just)? (?:told|asked) you|how many times|you keep|why did you)\b/i;
const LIST_MARK = /^\s*(?:[-*•]|\d{1,2}[.)])\s+/;
const SENTENCE_END = /(?<=[.!?])(?<!\be\.g\.|\bi\.e\.|\bvs\.)\s+|(?<=[。！？])/;

function isOutput(line: string): boolean {
  const prose = line.replace(/`[^`]{1,80}`|https?:\/\/\S+|(?<= )[\w@.~-]*[/_][\w./*-]*/g, 'name');
  return LOG_LINE.test(line) || LOG_LEVEL.test(line) || isPasted(prose.replace(LIST_MARK, ''));
}

/** The lines outside code fences and tagged blocks. Each block leaves a null. */
function* openLines(message: string): Generator<string | null> {
  let closing: string | null = null;
  for (const whole of message.split(/\r?\n/)) {
    const line = head(whole, LONGEST_LINE);
    if (closing !== null) {
      if (whole.includes(closing)) closing = null;
      continue;
    }
    const fences = [...line.matchAll(FENCE)];
    const tag = OPENING_TAG.exec(line)?.[1];
    if (tag) closing = whole.includes(`</${tag}>`) ? null : `</${tag}>`;
    else if (fences.length % 2 === 1) closing = fences[0]?.[0].trim() ?? null;
    if (!tag) yield line.slice(0, fences[0]?.index);
    if (tag || fences.length > 0) yield* [null, ''];
  }
}

/**
 * The sentences that the person wrote themselves. These can end up in a rules file, so anything in doubt is left out: a
 * log has lines of plain prose too, and once a paragraph has turned into output, the rest of it counts as output.
 */
export function ownSentences(message: string): string[] {
  const sentences: string[] = [];
  let place: 'prose' | 'before paste' | 'paste' = 'prose';
  for (const line of openLines(message)) {
    if (sentences.length >= MOST_SENTENCES) break;
    if (line?.trim() === '') {
      if (place === 'paste') place = 'prose';
      continue;
    }
    if (line === null || (place !== 'prose' && !ADDRESSES_AGENT.test(line))) {
      place = 'paste';
      continue;
    }
    const handOver = HANDS_OVER.exec(line);
    const end = handOver ? handOver.index + handOver[0].length : line.length;
    if (isOutput(line.slice(0, end))) {
      place = 'paste';
      continue;
    }
    if (handOver) place = line.slice(end).trim() === '' ? 'before paste' : 'paste';
    const own = oneLine(line.slice(0, end).replace(LIST_MARK, '').replace(LONG_QUOTATION, '"…"'));
    sentences.push(...own.split(SENTENCE_END).filter((each) => /\p{L}/u.test(each) && each.length <= LONGEST_SENTENCE));
  }
  return sentences;
}
