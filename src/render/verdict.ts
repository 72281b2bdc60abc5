import { excerpt } from '../base/excerpt.ts';
import type { NearestExemplar } from '../signals/exemplar-index.ts';
import {
  isPushback,
  type Labeller,
  MESSAGE_LENGTH,
  type Message,
  type Signal,
  type SignalVerdict,
} from '../signals/signal.ts';
import { fixed } from './figures.ts';
import { clip, type Page, type Text, withTone } from './page.ts';

export const LABELLER_TEXTS: Record<Labeller, string> = {
  person: 'your label',
  person_paraphrase: 'like your label',
  model: "a model's label",
  model_paraphrase: "like a model's label",
};

export function signalText(signal: Signal): Text {
  if (isPushback(signal)) return withTone('bad', signal);
  return signal === 'positive' ? withTone('good', signal) : signal;
}

export function verdictText(verdict: { signal: Signal; confidence: number; labelled_by?: Labeller | null }): Text[] {
  const by = verdict.labelled_by ? ` (${LABELLER_TEXTS[verdict.labelled_by]})` : '';
  return [signalText(verdict.signal), `, confidence ${fixed(verdict.confidence)}${by}`];
}

export function nearestExemplarText({ signal, similarity, text }: NearestExemplar, width: number): Text {
  return withTone(
    'faint',
    clip(`nearest exemplar (${signal}, ${fixed(similarity)}): ${excerpt(text, MESSAGE_LENGTH)}`, width),
  );
}

export function renderVerdict(
  page: Page,
  { text }: Message,
  verdict: SignalVerdict,
  nearest: NearestExemplar | null,
): void {
  const width = page.terminal.columns - 2;
  page.paragraph(clip(excerpt(text, MESSAGE_LENGTH), width), '> ');
  page.paragraph([...verdictText(verdict), `; ${verdict.opens ? 'opens a new task' : 'stays in the task'}`]);
  if (nearest) page.paragraph(nearestExemplarText(nearest, width));
}
