import { once } from '../base/once.ts';
import type { Block } from '../render/blocks.ts';
import { splitAtMatches } from '../render/matches.ts';
import type { Column, StyledText } from '../render/page.ts';
import type { SearchQuery } from '../search/query.ts';
import { currentUrlState, replaceUrlState } from './url-state.ts';

export type ElementChild = Node | StyledText | null | false;

/** Build page content with this. Strings always become text nodes, so transcript text cannot inject markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: (ElementChild | ElementChild[])[]
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) {
    if (!child) continue;
    if (typeof child === 'string' || child instanceof Node) node.append(child);
    else if (child.tone === 'command') node.append(' ', renderCommand(child.text));
    else node.append(element('span', { class: child.tone }, child.text));
  }
  return node;
}

/** Each word is its own box, so that a line never breaks at the hyphen of a flag. */
function renderCommand(command: string): HTMLElement {
  return element(
    'code',
    {},
    command.split(' ').flatMap((word, at) => [at > 0 && ' ', element('span', {}, word)]),
  );
}

export function button(
  label: ElementChild | ElementChild[],
  onPress: () => void,
  attributes: Record<string, string> = {},
): HTMLButtonElement {
  const node = element('button', { type: 'button', ...attributes }, label);
  node.addEventListener('click', onPress);
  return node;
}

export function card(title: string, kind: string, ...children: (ElementChild | ElementChild[])[]): HTMLElement {
  return element('section', { class: `card ${kind}` }, element('h2', {}, title), ...children);
}

export function noteParagraph(...children: (ElementChild | ElementChild[])[]): HTMLElement {
  return element('p', { class: 'faint remark' }, ...children);
}

export function link(
  href: string,
  label: ElementChild | ElementChild[],
  attributes: Record<string, string> = {},
): HTMLAnchorElement {
  return element('a', { href, ...attributes }, label);
}

/** The title of a view. It takes the focus when the view opens. */
export function viewHeading(title: string, kind: string = ''): HTMLElement {
  return element('h1', { class: kind, tabindex: '-1' }, title);
}

function openKeys(): string[] {
  return currentUrlState().open?.split('.') ?? [];
}

/** `key` keeps it open in the address. The content is drawn only once it is opened, because there can be a lot. */
export function collapsible(
  key: string,
  summary: ElementChild | ElementChild[],
  content: () => ElementChild | ElementChild[],
  isOpen: boolean = false,
): HTMLDetailsElement {
  const details = element('details', {}, element('summary', { id: `open-${key}` }, summary));
  const fill = once(() => details.append(element('div', { class: 'content' }, content())));
  details.open = isOpen || openKeys().includes(key);
  if (details.open) fill();
  // The toggle event would also fire for one that starts open, so the address follows the click.
  details.firstElementChild?.addEventListener('click', () => {
    fill();
    const others = openKeys().filter((each) => each !== key);
    replaceUrlState({ open: (details.open ? others : [...others, key]).join('.') });
  });
  return details;
}

/** Marks the words of a search. */
export function withMatchesMarked(text: string, query: SearchQuery | null): ElementChild[] {
  if (!query) return [text];
  return splitAtMatches(text, query).map((part, at) => (at % 2 === 1 ? element('mark', {}, part) : part));
}

/** A wide table gets its own scrollbar, so that the page does not scroll sideways. */
export function renderTableElement(columns: Column[], rows: ElementChild[][]): HTMLElement {
  const styleOf = ({ align, share }: Column = {}): Record<string, string> => ({
    class: align ? 'number' : share ? 'wraps' : '',
  });
  const head =
    columns.some(({ title }) => title) &&
    element(
      'thead',
      {},
      element(
        'tr',
        {},
        columns.map((column) => element(column.title ? 'th' : 'td', styleOf(column), column.title ?? '')),
      ),
    );
  const body = rows.map((row) =>
    element(
      'tr',
      {},
      row.map((cell, at) => element('td', styleOf(columns[at]), cell)),
    ),
  );
  const box = element('div', { class: 'scrolls' }, element('table', {}, head, element('tbody', {}, body)));
  // The keyboard can scroll only what it can reach. The box has no size until it is attached to the page.
  queueMicrotask(() => box.scrollWidth > box.clientWidth && box.setAttribute('tabindex', '0'));
  return box;
}

/** `linkOf` gives the link for a table's row, from its first cell. */
export function renderBlockElements(
  blocks: Block[],
  linkOf?: (firstCell: string) => string | undefined,
): HTMLElement[] {
  const withLink = ([first = '', ...rest]: StyledText[]): ElementChild[] => {
    const href = linkOf?.(typeof first === 'string' ? first : first.text);
    return [href ? link(href, first) : first, ...rest];
  };
  return blocks.map((block) => {
    if (block.kind === 'table') return renderTableElement(block.columns, block.rows.map(withLink));
    return block.kind === 'heading' ? element('h3', {}, block.title) : element('p', {}, block.parts);
  });
}
