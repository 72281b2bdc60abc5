import uPlot from 'uplot';
import { valueText } from '../analysis/value-text.ts';
import { clamp } from '../base/numbers.ts';
import type { ReportView, TrendChart } from '../render/page-data.ts';
import { drawChangeMarks } from './chart-marks.ts';
import { buildPlotConfig } from './chart-options.ts';
import { element, noteParagraph } from './dom.ts';

const CURSOR_MOVES_BY_KEY: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };

function pointText({ dates, values, sessions, unit, isByPeriod }: TrendChart, at: number): string {
  const count = sessions[at] ?? 0;
  if (count === 0) return `${dates[at]}: no sessions`;
  const basis = isByPeriod || count > 1 ? ` over ${count} session${count === 1 ? '' : 's'}` : '';
  return `${dates[at]}: ${valueText(values[at] ?? null, unit)}${basis}`;
}

/** Draws an interactive chart in `container`. Aborting `signal`, as replacing the view does, destroys it. */
function mountChart(
  container: HTMLElement,
  readout: HTMLElement,
  chart: TrendChart,
  changes: ReportView['changes'],
  signal: AbortSignal,
): void {
  const { options, data } = buildPlotConfig(chart);
  const marks = element('div', { class: 'marks' });
  const updateReadout = ({ cursor: { idx } }: uPlot): void =>
    readout.replaceChildren(typeof idx === 'number' ? pointText(chart, idx) : '');
  const size = (): { width: number; height: number } => ({
    width: container.clientWidth,
    height: container.clientHeight,
  });
  const hooks = { setCursor: [updateReadout], draw: [(drawn: uPlot) => drawChangeMarks(drawn, marks, chart, changes)] };
  const plot = new uPlot({ ...options, ...size(), hooks }, data, container);
  plot.over.append(marks);
  container.addEventListener('keydown', (event) => {
    const step = CURSOR_MOVES_BY_KEY[event.key];
    if (!step) return;
    event.preventDefault();
    const last = chart.dates.length - 1;
    plot.setCursor({ left: plot.valToPos(clamp((plot.cursor.idx ?? last + 1) + step, 0, last), 'x'), top: 1 });
  });
  const observer = new ResizeObserver(() => plot.setSize(size()));
  observer.observe(container);
  addEventListener('themechange', () => plot.redraw(false, true), { signal });
  signal.addEventListener('abort', () => {
    observer.disconnect();
    plot.destroy();
  });
}

export function renderChartFigure(
  chart: TrendChart,
  changes: ReportView['changes'],
  level: 'h2' | 'h3',
  signal: AbortSignal,
): HTMLElement {
  const label = `${chart.title}, a chart. The left and right arrow keys read out its points.`;
  const container =
    chart.dates.length > 0 && element('div', { class: 'plot', tabindex: '0', role: 'group', 'aria-label': label });
  const readout = element('p', { class: 'readout', 'aria-live': 'polite' });
  // The container has no size until it is attached to the page.
  if (container) queueMicrotask(() => mountChart(container, readout, chart, changes, signal));
  const caption = element(
    'div',
    { class: 'caption' },
    element(level, {}, chart.title),
    element('span', { class: 'pill' }, chart.status),
  );
  return element('div', { class: 'chart' }, caption, noteParagraph(chart.summary), container, readout);
}
