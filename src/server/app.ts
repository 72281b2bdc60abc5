import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { secureHeaders } from 'hono/secure-headers';
import { errorMessageOf, type FileProblem } from '../base/errors.ts';
import { lastPathSegment } from '../base/path.ts';
import { stripText, type TextFields } from '../base/strip-text.ts';
import type { ReportOptions } from '../query/report.ts';
import type { CwdAndHome } from '../render/figures.ts';
import { type AccessConfig, accessControlMiddleware } from './access-control.ts';
import { ROUTES } from './api.ts';
import { buildOpenApiDocument } from './openapi.ts';
import { addPageRoutes } from './page.ts';
import { parseParameters } from './parameters.ts';

export interface ServerConfig {
  serverOptions: ReportOptions;
  access: AccessConfig;
  folders: CwdAndHome;
  onError(error: unknown): void;
}

const TEXT_FIELDS: TextFields<{ errors?: FileProblem[] }> = { errors: { path: lastPathSegment } };

export function createApp({ serverOptions, access, folders, onError }: ServerConfig): Hono {
  const app = new Hono();
  let queue: Promise<unknown> = Promise.resolve();
  app.use(secureHeaders({ xFrameOptions: 'DENY', strictTransportSecurity: false }), accessControlMiddleware(access));
  app.get('/api/openapi.json', (context) => context.json(buildOpenApiDocument()));
  // A request can load the whole history, so handle one at a time, and skip it if the client has disconnected.
  app.use((context, next) => {
    context.header('Cache-Control', 'no-store');
    const pending = queue.then(async () => (context.req.raw.signal.aborted ? context.body(null, 408) : next()));
    queue = pending.catch(() => {});
    return pending;
  });
  addPageRoutes(app, serverOptions, folders);
  for (const { path, parameters, handle } of ROUTES) {
    app.get(path, async (context) => {
      const result = await handle(parseParameters(context.req, parameters), serverOptions);
      return context.json(stripText<{ errors?: FileProblem[] }>(result, TEXT_FIELDS, serverOptions));
    });
  }
  app.notFound((context) => context.json({ error: 'no such route; /api/openapi.json lists them' }, 404));
  app.onError((error, context) => {
    if (error instanceof HTTPException) return context.json({ error: error.message }, error.status);
    onError(error);
    // The error message often contains a path, so hide it under --no-text.
    return context.json(
      { error: serverOptions.text === false ? 'internal error; see the server log' : errorMessageOf(error) },
      500,
    );
  });
  return app;
}
