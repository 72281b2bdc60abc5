import type { Block } from '../render/blocks.ts';
import type { Column, StyledText } from '../render/page.ts';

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

export function collapsible(summary: string, ...children: (ElementChild | ElementChild[])[]): HTMLElement {
  return element('details', {}, element('summary', {}, summary), ...children);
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
  return element(
    'div',
    { class: 'scrolls' },
    element('table', { class: columns.length > 2 ? 'many' : '' }, head, element('tbody', {}, body)),
  );
}

export function renderBlockElements(blocks: Block[]): HTMLElement[] {
  return blocks.map((block) => {
    if (block.kind === 'table') return renderTableElement(block.columns, block.rows);
    if (block.kind === 'heading') return element('h3', {}, block.title);
    return element(block.lead === '>' ? 'blockquote' : 'p', {}, block.parts);
  });
}
