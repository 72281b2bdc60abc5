import type { MessageLabels } from '../render/conversation.ts';
import type { LabelRequest } from '../render/page-data.ts';
import type { Signal } from '../signals/signal.ts';
import { button, collapsible, type ElementChild, element, noteParagraph } from './dom.ts';

export type LabelChange = Pick<LabelRequest, 'signal' | 'boundary'>;

/** Stores a label, or gives the command that does. */
export type Labeller = { save(message: string, change: LabelChange): Promise<void> } | { command: string };

const SIGNAL_MEANINGS: Record<Signal, string> = {
  neutral: 'Neutral',
  directive: 'Directive: more to do',
  positive: 'Positive',
  correction: 'Correction: not what I meant',
  failure: 'Failure: it does not work',
  frustration: 'Frustration',
};

function commandFor(
  template: string,
  { id, boundary: current }: MessageLabels,
  { signal, boundary }: LabelChange,
): string {
  const label = signal ?? (boundary ? `--${boundary}` : boundary === null ? `--undo --${current}` : '--undo');
  return template.replace('ID LABEL', `${id} ${label}`);
}

function renderChoices(labels: MessageLabels, labeller: Labeller): ElementChild[] {
  const { id, signal, boundary, hasSignalLabel, hasBoundaryLabel } = labels;
  const result = element('p', { role: 'status', id: `result-${id}` });
  const showCommand = (template: string, change: LabelChange): void =>
    result.replaceChildren(
      element('span', {}, 'A saved report cannot store this. Run:', {
        text: commandFor(template, labels, change),
        tone: 'command',
      }),
    );
  const choice = (
    name: string,
    words: string,
    change: LabelChange,
    attributes: Record<string, string> = {},
  ): HTMLElement => {
    const apply = (): void => {
      if ('command' in labeller) showCommand(labeller.command, change);
      else {
        result.replaceChildren('Saving…');
        labeller
          .save(id, change)
          .catch((error) => result.replaceChildren(element('span', { class: 'bad' }, `Not saved: ${error.message}`)));
      }
    };
    return button(words, apply, { id: `${name}-${id}`, ...attributes });
  };
  const group = (title: string, ...choices: ElementChild[]): HTMLElement =>
    element('div', { role: 'group', 'aria-label': title, class: 'choices' }, noteParagraph(title), choices);
  if ('command' in labeller) showCommand(labeller.command, { signal: signal === 'neutral' ? 'correction' : 'neutral' });
  // The command's --undo removes both kinds of label.
  const undoText = 'command' in labeller && hasBoundaryLabel ? 'Undo my label and boundary' : 'Undo my label';
  return [
    group(
      'This message is',
      ...Object.entries(SIGNAL_MEANINGS).map(([each, words]) =>
        choice(each, words, { signal: each as Signal }, { 'aria-pressed': String(each === signal) }),
      ),
      hasSignalLabel && choice('undo-signal', undoText, { signal: null }),
    ),
    boundary !== null &&
      group(
        'Its task',
        choice('opens', 'Starts a new task', { boundary: 'opens' }, { 'aria-pressed': String(boundary === 'opens') }),
        choice(
          'continues',
          'Continues the task before',
          { boundary: 'continues' },
          { 'aria-pressed': String(boundary === 'continues') },
        ),
        hasBoundaryLabel && choice('undo-boundary', 'Undo my boundary', { boundary: null }),
      ),
    result,
  ];
}

export function renderLabelControls(labels: MessageLabels, labeller: Labeller): HTMLElement {
  const details = collapsible(labels.id, 'Correct this', () => renderChoices(labels, labeller));
  details.className = 'correct';
  return details;
}
