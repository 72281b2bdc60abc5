import { excerpt } from '../base/excerpt.ts';
import { isPushback, type Message, type Signal, type Verdict } from '../signals/signal.ts';
import { fixed } from './figures.ts';
import { clip, type Page, type Text, toned } from './page.ts';

export function signalText(signal: Signal): Text {
  if (isPushback(signal)) return toned('bad', signal);
  return signal === 'positive' ? toned('good', signal) : signal;
}

export function renderVerdict(page: Page, { text }: Message, { signal, confidence, opens, nearest }: Verdict): void {
  const fit = (line: string): string => clip(excerpt(line, 500), page.terminal.columns - 2);
  page.paragraph(fit(text), '> ');
  page.paragraph([
    signalText(signal),
    `, confidence ${fixed(confidence)}; ${opens ? 'opens a new task' : 'stays in the task'}`,
  ]);
  if (nearest)
    page.paragraph(
      toned('faint', fit(`nearest exemplar (${nearest.signal}, ${fixed(nearest.similarity)}): ${nearest.text}`)),
    );
}
