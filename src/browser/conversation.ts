import { type ShownEntry, type ShownMessage, stepCostText } from '../render/conversation.ts';
import type { SearchQuery } from '../search/query.ts';
import { collapsible, type ElementChild, element, link, noteParagraph, withMatchesMarked } from './dom.ts';
import { type Labeller, renderLabelControls } from './label-controls.ts';
import { renderMessageText } from './message-text.ts';
import { linkWithList } from './url-state.ts';

export interface ConversationContext {
  session: string;
  task: number;
  /** The entry that the address points to. */
  target: ShownEntry | undefined;
  query: SearchQuery | null;
  labeller: Labeller | null;
}

function renderFrame(
  entry: ShownEntry,
  { session, task, target }: ConversationContext,
  ...children: (ElementChild | ElementChild[])[]
): HTMLElement {
  const { line, kind } = entry;
  const hasLine = kind === 'message' || kind === 'reply' || kind === 'step';
  return element(
    'div',
    { class: `entry ${kind}${entry === target ? ' target' : ''}`, ...(entry === target && { tabindex: '-1' }) },
    hasLine &&
      link(linkWithList({ session, task, line }), String(line), { class: 'line', 'aria-label': `Line ${line}` }),
    element('div', { class: 'body' }, ...children),
  );
}

function renderMessage(message: ShownMessage, context: ConversationContext): ElementChild[] {
  const { speaker, text, missing, reading, labels, inTask, line } = message;
  const { session, query, labeller } = context;
  return [
    element('p', { class: 'speaker' }, inTask ? link(linkWithList({ session, task: inTask, line }), speaker) : speaker),
    missing ? element('p', { class: 'faint' }, missing) : renderMessageText(text, query),
    reading.length > 0 && element('p', { class: 'reading faint' }, reading),
    labels && labeller && !inTask && !missing ? renderLabelControls(labels, labeller) : null,
  ];
}

export function renderEntry(entry: ShownEntry, context: ConversationContext): HTMLElement {
  const { query, target, task } = context;
  switch (entry.kind) {
    case 'message':
      return renderFrame(entry, context, renderMessage(entry, context));
    case 'reply':
      return renderFrame(
        entry,
        context,
        element('p', { class: 'speaker' }, 'Agent'),
        renderMessageText(entry.text, query),
      );
    case 'step': {
      const aside = [entry.place, stepCostText(entry)].filter(Boolean).join(' · ');
      return renderFrame(
        entry,
        context,
        element(
          'p',
          {},
          element('b', {}, entry.tool),
          ' ',
          element('span', { class: 'status' }, entry.status),
          aside !== '' && element('span', { class: 'faint' }, ` · ${aside}`),
        ),
        entry.description !== '' && element('samp', { class: 'command' }, entry.description),
        entry.error !== undefined && element('samp', { class: 'error' }, withMatchesMarked(entry.error, query)),
      );
    }
    case 'folded': {
      const holdsTarget = entry.entries.some((each) => each === target);
      const content = (): HTMLElement[] => entry.entries.map((each) => renderEntry(each, context));
      return element(
        'div',
        { class: 'folded' },
        collapsible(`${task}-${entry.position}`, entry.summary, content, holdsTarget),
      );
    }
    case 'finding':
      return renderFrame(
        entry,
        context,
        element('p', {}, element('b', {}, entry.title), ' ', element('span', { class: 'faint remark' }, entry.aside)),
        element('p', {}, entry.text),
        entry.subject !== '' && element('samp', { class: 'command' }, entry.subject),
        noteParagraph(entry.advice),
      );
    case 'note':
      return renderFrame(entry, context, element('p', { class: 'fair' }, entry.text));
  }
}
