import type { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { toReceipt } from '../analysis/receipt.ts';
import { type HealthViews, withHealthViews } from '../pipeline/health-views.ts';
import { pageAssets } from '../pipeline/package-files.ts';
import type { ReportOptions } from '../pipeline/report.ts';
import type { Folders } from '../render/figures.ts';
import { documentPieces } from '../render/html/document.ts';
import { sessionSheet } from '../render/html/session-sheet.ts';
import { viewOf } from '../render/html/view.ts';
import { oneSession } from './api.ts';
import { filterParameters, idParameter, parametersOf, windowParameters } from './parameters.ts';

type Span = Pick<ReportOptions, 'days' | 'until'>;

/** What is below `/page/` is the page's own, and no part of the API. */
export function addPage(app: Hono, served: ReportOptions, folders: Folders): void {
  // Filters narrow what the page was last loaded with, which is quick, and agrees with the figures on show.
  let last: (Span & { views: HealthViews }) | undefined;
  const load = async ({ days, until }: Span): Promise<HealthViews> => {
    const views = await withHealthViews(
      { ...served, days: days ?? served.days, until: until ?? served.until },
      (all) => all,
    );
    last = { days, until, views };
    return views;
  };

  app.get('/', async (context) => {
    const views = await load(parametersOf(context.req, windowParameters));
    return context.html(
      (
        await documentPieces(views, { assets: pageAssets(), folders, hasText: served.text !== false, isLive: true })
      ).join(''),
    );
  });
  app.get('/page/view', async (context) => {
    const { days, until, ...filters } = parametersOf(context.req, filterParameters);
    const view = (
      last && last.days === days && last.until === until ? last.views : await load({ days, until })
    ).narrowedTo(filters);
    if (view.report.total_tasks === 0)
      throw new HTTPException(404, { message: 'No task in this window fits these filters.' });
    return context.json(viewOf(view, folders));
  });
  app.get('/page/session', async (context) => {
    const { id } = parametersOf(context.req, windowParameters.extend(idParameter.shape));
    const { session, target } = await oneSession(id, served);
    return context.json(sessionSheet(toReceipt(session), target, folders));
  });
}
