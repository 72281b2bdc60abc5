export { buildHtmlChunks as htmlChunks } from './view/html/document.ts';
export { buildSessionDetails as sessionDetails } from './view/html/session-details.ts';
export { buildReportView } from './view/html/view.ts';
