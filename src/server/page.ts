import type { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { type FilterableHealthData, withFilterableHealthData } from '../features/health/index.ts';
import { buildHtmlChunks, buildReportView, buildSessionDetails } from '../features/health/view.ts';
import { toReceipt } from '../features/receipt/index.ts';
import type { ReportOptions } from '../query/report.ts';
import type { CwdAndHome } from '../render/figures.ts';
import { readPageAssets } from '../workspace/package-files.ts';
import { requireSession } from './api.ts';
import { filterParamsSchema, parseParameters, sessionIdParamsSchema, windowParamsSchema } from './parameters.ts';

type DateWindow = Pick<ReportOptions, 'days' | 'until'>;

/** The routes under `/page/` are internal to the report page, and not part of the public API. */
export function addPageRoutes(app: Hono, serverOptions: ReportOptions, folders: CwdAndHome): void {
  // Filters apply to the data that the page last loaded. That is fast, and consistent with the figures on screen.
  let cached: (DateWindow & { views: FilterableHealthData }) | undefined;
  const load = async ({ days, until }: DateWindow): Promise<FilterableHealthData> => {
    const views = await withFilterableHealthData(
      { ...serverOptions, days: days ?? serverOptions.days, until: until ?? serverOptions.until },
      (all) => all,
    );
    cached = { days, until, views };
    return views;
  };

  app.get('/', async (context) => {
    const views = await load(parseParameters(context.req, windowParamsSchema));
    return context.html(
      (
        await buildHtmlChunks(views, {
          assets: readPageAssets(),
          folders,
          hasText: serverOptions.text !== false,
          isLive: true,
        })
      ).join(''),
    );
  });
  app.get('/page/view', async (context) => {
    const { days, until, ...filters } = parseParameters(context.req, filterParamsSchema);
    const view = (
      cached && cached.days === days && cached.until === until ? cached.views : await load({ days, until })
    ).filteredBy(filters);
    if (view.report.total_tasks === 0)
      throw new HTTPException(404, { message: 'No task in this window matches these filters.' });
    return context.json(buildReportView(view, folders));
  });
  app.get('/page/session', async (context) => {
    const { id } = parseParameters(context.req, windowParamsSchema.extend(sessionIdParamsSchema.shape));
    const { session, target, spendAndShipping } = await requireSession(id, serverOptions, { forReceipt: true });
    return context.json(buildSessionDetails(toReceipt(session, undefined, spendAndShipping), target, folders));
  });
}
