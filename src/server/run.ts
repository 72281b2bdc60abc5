import { UserError } from '../base/errors.ts';
import { plural } from '../base/excerpt.ts';
import { dataFolder } from '../config/locations.ts';
import { listFailures } from '../features/failures/index.ts';
import { NO_SESSION_YET_MESSAGE } from '../query/collect-options.ts';
import type { ReportOptions } from '../query/report.ts';
import { loadOrCreateToken, newToken } from '../store/serve-token.ts';
import { TemporarySessions } from '../store/temporary-sessions.ts';
import type { CommonFlags } from '../terminal/flags.ts';
import { formatSafeJson, printCaughtError, printWarning } from '../terminal/messages.ts';
import { cwdAndHome, finishCommand, hasReportToPrint } from '../terminal/print.ts';
import { withRunOptions } from '../terminal/run-options.ts';
import { STDIN_PATH } from '../workspace/standard-input.ts';
import { isLoopback } from './access-control.ts';
import { listen, validateHostAndToken } from './listen.ts';

interface ServeFlags extends CommonFlags, ReportOptions {
  host: string;
  port: number;
  token?: string;
  allowHost?: string[];
}

const MIN_SAFE_TOKEN_LENGTH = 16;

function pickAccessLimits({ project, agent, model, days, until }: ReportOptions): ReportOptions['limits'] {
  return { project, agent, model, days, until };
}

export async function run(paths: string[], { host, port, token, allowHost = [], ...flags }: ServeFlags): Promise<void> {
  validateHostAndToken(host, token || undefined);
  if (paths.includes(STDIN_PATH)) throw new UserError('-: the server rereads its paths, so it cannot read from a pipe');
  if (!isLoopback(host) && (token?.length ?? 0) < MIN_SAFE_TOKEN_LENGTH)
    printWarning(`a token of under ${MIN_SAFE_TOKEN_LENGTH} characters can be guessed`);

  // Store new sessions once at startup, as any report does. Requests never store a session.
  const [first, serverOptions] = await withRunOptions(flags, async ({ settings, intent, ...display }) => {
    const options = {
      ...flags,
      settings,
      intent,
      paths,
      limits: pickAccessLimits(flags),
      temporary: new TemporarySessions(),
    };
    return [await listFailures({ ...options, ...display }), { ...options, store: false }] as const;
  });
  const isWaiting = first.errors.length > 0 && first.errors.every(({ message }) => message === NO_SESSION_YET_MESSAGE);
  if (!isWaiting) {
    finishCommand(first, false, hasReportToPrint(first));
    if (!first.complete || !hasReportToPrint(first)) return;
  }

  const access = {
    host,
    allowHost,
    token: token || loadOrCreateToken(dataFolder(process.env)),
    temporaryToken: newToken(),
  };
  const { server, url: base } = await listen(
    { serverOptions, access, folders: cwdAndHome(), onError: printCaughtError },
    port,
  );
  // Do not print a token that the user supplied: it may be used elsewhere, and must stay out of logs.
  const query = `?token=${token ? access.temporaryToken : access.token}`;
  const url = base + query;
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => server.close().closeAllConnections());
  const state =
    first.known.agents.length > 0
      ? `Serving ${plural(first.total_sessions, 'session')}`
      : 'Waiting for the first session';
  process.stdout.write(
    flags.json
      ? formatSafeJson({ url }, 0)
      : `${state} at ${url}\nThe API is described at ${base}api/openapi.json${query}\nCtrl-C stops it.\n`,
  );
}
