import type { StyledText } from '../render/page.ts';
import type { SearchQuery } from '../search/query.ts';
import { markFencedLines } from '../signals/fenced-blocks.ts';
import { type ElementChild, element, withMatchesMarked } from './dom.ts';

const CODE_OR_BOLD_REGEX = /(`[^`\n]{1,300}`|\*\*[^*\n]{1,300}\*\*|^#{1,4} .{1,300})/m;

function renderProse(text: string, query: SearchQuery | null): ElementChild[] {
  return text.split(CODE_OR_BOLD_REGEX).flatMap((part, at) => {
    if (at % 2 === 0) return withMatchesMarked(part, query);
    const [, before = '', words = '', after = ''] = /^([`*#]+)(.*?)([`*]*)$/s.exec(part) ?? [];
    const marker = (text: string): StyledText => ({ text, tone: 'faint' });
    return element(before === '`' ? 'samp' : 'b', {}, marker(before), withMatchesMarked(words, query), marker(after));
  });
}

/** Shows every character of a text. Markdown only picks the font, and never makes a link or an image. */
export function renderMessageText(text: string, query: SearchQuery | null): HTMLElement {
  const blocks: { isCode: boolean; lines: string[] }[] = [];
  for (const { text: line, place } of markFencedLines(text)) {
    const [isCode, last] = [place !== 'unfenced' || line.startsWith('|'), blocks.at(-1)];
    if (last?.isCode === isCode) last.lines.push(line);
    else blocks.push({ isCode, lines: [line] });
  }
  return element(
    'div',
    { class: 'text', dir: 'auto' },
    blocks.flatMap(({ isCode, lines }, at) => {
      const own = lines.join('\n') + (at < blocks.length - 1 ? '\n' : '');
      return isCode ? element('samp', { class: 'block' }, withMatchesMarked(own, query)) : renderProse(own, query);
    }),
  );
}
