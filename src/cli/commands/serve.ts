import { UserError } from '../../base/errors.ts';
import { plural } from '../../base/excerpt.ts';
import { listFailures } from '../../pipeline/failures.ts';
import type { ReportOptions } from '../../pipeline/report.ts';
import { STANDARD_INPUT } from '../../pipeline/standard-input.ts';
import { isLoopback } from '../../server/guard.ts';
import { checkAccess, listen } from '../../server/listen.ts';
import type { CommonFlags } from '../flags.ts';
import { jsonText, printFailure, printWarning } from '../messages.ts';
import { withRunOptions } from '../run-options.ts';
import { conclude, folders, hadInput } from '../terminal.ts';

interface ServeFlags extends CommonFlags, ReportOptions {
  host: string;
  port: number;
  token?: string;
  allowHost?: string[];
}

const SHORTEST_SAFE_TOKEN = 16;

export async function run(paths: string[], { host, port, token, allowHost = [], ...flags }: ServeFlags): Promise<void> {
  const access = { host, allowHost, token: token || undefined };
  checkAccess(access);
  if (paths.includes(STANDARD_INPUT))
    throw new UserError('-: a server reads its paths again, so it cannot take a pipe');
  if (!isLoopback(host) && (token?.length ?? 0) < SHORTEST_SAFE_TOKEN)
    printWarning(`a token of under ${SHORTEST_SAFE_TOKEN} characters can be guessed`);
  if (!isLoopback(host) && (flags.project || flags.agent || flags.model || flags.days || flags.until))
    printWarning('the window and filters are only defaults, which a request can change; paths do limit what is served');

  // What is new is stored now, as by any report. No request stores anything.
  const [first, served] = await withRunOptions(flags, async ({ settings, intent, ...display }) => {
    const options = { ...flags, settings, intent, paths, readings: new Map() };
    return [await listFailures({ ...options, ...display }), { ...options, store: false }] as const;
  });
  conclude(first, false, hadInput(first));
  if (!first.complete || !hadInput(first)) return;

  const { server, url } = await listen({ served, access, folders: folders(), onError: printFailure }, port);
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => server.close().closeAllConnections());
  process.stdout.write(
    flags.json
      ? jsonText({ url }, 0)
      : `Serving ${plural(first.total_sessions, 'session')} at ${url}\nThe API is described at ${url}api/openapi.json\nCtrl-C stops it.\n`,
  );
}
