import type { Hono } from 'hono';
import { withFilterableHealthData } from '../features/health/index.ts';
import {
  buildSearchPart,
  buildServedPage,
  buildSessionDetails,
  createReportPartBuilder,
} from '../features/health/view.ts';
import { toReceipt } from '../features/receipt/index.ts';
import type { ReportOptions } from '../query/report.ts';
import { withFoundSessions } from '../query/search.ts';
import type { CwdAndHome } from '../render/figures.ts';
import type { ReportPartWithChoices } from '../render/page-data.ts';
import { DEFAULT_SEARCH_LIMIT } from '../search/matches.ts';
import { readPageAssets } from '../workspace/package-files.ts';
import { requireSession } from './api.ts';
import { addLabelRoute, canLabel } from './label.ts';
import { filterParamsSchema, parseParameters, searchParamsSchema, sessionIdParamsSchema } from './parameters.ts';

/** The routes under `/page/` are internal to the report page, and not part of the public API. */
export function addPageRoutes(app: Hono, serverOptions: ReportOptions, folders: CwdAndHome): void {
  // The page reads its own address, so a parameter that a mail program added does no harm.
  app.get('/', (context) =>
    context.html(
      buildServedPage(readPageAssets(), { hasText: serverOptions.text !== false, canLabel: canLabel(serverOptions) }),
    ),
  );
  app.get('/page/view', async (context) => {
    const { project, agent, model, ...window } = parseParameters(context.req, filterParamsSchema);
    const part = await withFilterableHealthData(
      { ...serverOptions, ...window },
      (views): ReportPartWithChoices => ({
        ...createReportPartBuilder(views, folders)({ project, agent, model }),
        combinations: views.combinations,
      }),
    );
    return context.json(part);
  });
  app.get('/page/search', async (context) => {
    const { q, ...filters } = parseParameters(context.req, searchParamsSchema);
    const hasDates = (serverOptions.days ?? serverOptions.until) !== undefined;
    const options = { ...serverOptions, ...filters };
    return context.json(
      await withFoundSessions(q, DEFAULT_SEARCH_LIMIT, options, (found) => buildSearchPart(found, hasDates)),
    );
  });
  app.get('/page/session', async (context) => {
    const reference = parseParameters(context.req, sessionIdParamsSchema).id;
    const { id, session, target, spendAndShipping } = await requireSession(reference, serverOptions, {
      forReceipt: true,
    });
    return context.json(buildSessionDetails(id, toReceipt(session, undefined, spendAndShipping), target, folders));
  });
  addLabelRoute(app, serverOptions);
}
