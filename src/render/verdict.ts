import { excerpt } from '../base/one-line.ts';
import type { NearestExemplar } from '../signals/exemplar-index.ts';
import {
  isPushback,
  type LabelSource,
  MAX_STORED_MESSAGE_CHARS,
  type Message,
  type Signal,
  type SignalVerdict,
} from '../signals/signal.ts';
import { formatDecimal } from './figures.ts';
import { clipToWidth, type StyledText, type TerminalPage, withTone } from './page.ts';

export const LABEL_SOURCE_TEXTS: Record<LabelSource, string> = {
  person: 'your label',
  person_paraphrase: 'like your label',
  model: "a model's label",
  model_paraphrase: "like a model's label",
};

export function signalText(signal: Signal): StyledText {
  if (isPushback(signal)) return withTone('bad', signal);
  return signal === 'positive' ? withTone('good', signal) : signal;
}

export function signalVerdictText(verdict: {
  signal: Signal;
  confidence: number;
  labelled_by?: LabelSource | null;
}): StyledText[] {
  const by = verdict.labelled_by ? ` (${LABEL_SOURCE_TEXTS[verdict.labelled_by]})` : '';
  return [signalText(verdict.signal), `, confidence ${formatDecimal(verdict.confidence)}${by}`];
}

export function nearestExemplarText({ signal, similarity, text }: NearestExemplar, width: number): StyledText {
  return withTone(
    'faint',
    clipToWidth(
      `nearest example (${signal}, ${formatDecimal(similarity)}): ${excerpt(text, MAX_STORED_MESSAGE_CHARS)}`,
      width,
    ),
  );
}

export function renderSignalVerdict(
  page: TerminalPage,
  { text, first }: Message,
  verdict: SignalVerdict,
  nearest: NearestExemplar | null,
): void {
  const width = page.terminal.columns - 2;
  page.paragraph(clipToWidth(excerpt(text, MAX_STORED_MESSAGE_CHARS), width), '> ');
  const role = verdict.role === 'none' ? '' : `; role ${verdict.role}`;
  // A wrap-up or a correction may have a goal of its own, but it belongs to the task before it.
  const opensTask = first || (verdict.opens && verdict.role !== 'wrap-up' && verdict.signal !== 'correction');
  page.paragraph([...signalVerdictText(verdict), `${role}; ${opensTask ? 'opens a new task' : 'stays in the task'}`]);
  if (nearest) page.paragraph(nearestExemplarText(nearest, width));
}
