export { buildHtmlChunks } from './view/html/document.ts';
export { buildSessionDetails } from './view/html/session-details.ts';
export { buildReportView } from './view/html/view.ts';
