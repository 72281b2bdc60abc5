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

/** The link to a point's sessions. */
type PointLinker = (span: TrendChart['spans'][number]) => string;

export interface ChartContext {
  changes: ReportView['changes'];
  linkOfPoint: PointLinker;
  signal: AbortSignal;
}

/** Draws an interactive chart in `container`. Aborting `signal`, as replacing the view does, destroys it. */
function mountChart(
  container: HTMLElement,
  readout: HTMLElement,
  chart: TrendChart,
  { changes, linkOfPoint, signal }: ChartContext,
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
  const openPoint = (at: number | null | undefined): void => {
    const span = chart.spans[at ?? -1];
    if (span && chart.sessions[at as number]) location.assign(linkOfPoint(span));
  };
  // A tap moves no cursor first, so the point is found from the click itself.
  plot.over.addEventListener('click', ({ clientX }) =>
    openPoint(plot.posToIdx(clientX - plot.over.getBoundingClientRect().left)),
  );
  container.addEventListener('keydown', (event) => {
    if (event.key === 'Enter') openPoint(plot.cursor.idx);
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

export function renderChartFigure(chart: TrendChart, level: 'h2' | 'h3', context: ChartContext): HTMLElement {
  const label = `${chart.title}, a chart. The left and right arrow keys read out its points, and Enter opens a point's sessions.`;
  const container =
    chart.dates.length > 0 && element('div', { class: 'plot', tabindex: '0', role: 'group', 'aria-label': label });
  const readout = element('p', { class: 'readout', 'aria-live': 'polite' });
  // The container has no size until it is attached to the page.
  if (container) queueMicrotask(() => mountChart(container, readout, chart, context));
  const caption = element(
    'div',
    { class: 'caption' },
    element(level, {}, chart.title),
    chart.status !== '' && element('span', { class: 'pill' }, chart.status),
  );
  return element('div', { class: 'chart' }, caption, noteParagraph(chart.summary), container, readout);
}
