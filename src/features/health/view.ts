export { htmlChunks } from './view/html/document.ts';
export { sessionDetails } from './view/html/session-details.ts';
export { buildReportView } from './view/html/view.ts';
