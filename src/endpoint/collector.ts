import { unescape as percentDecode } from 'node:querystring';
import { setTimeout as pause } from 'node:timers/promises';
import { UserError } from '../base/errors.ts';
import { plural } from '../base/excerpt.ts';
import { asObject, asText, parseJson } from '../base/json.ts';
import { excerpt } from '../base/one-line.ts';
import { httpUrlSchema } from '../config/schema.ts';
import type { EnvironmentVariables } from '../sources/format.ts';
import { MAX_RETRIES, MAX_RETRY_WAIT_SECONDS, MAX_SERVER_MESSAGE_LENGTH, retryAfterSeconds } from './client.ts';
import { endpointError, postJson } from './post.ts';

const OTLP_LOGS_PATH = '/v1/logs';
const OTLP_HEADERS_VARIABLE = 'OTEL_EXPORTER_OTLP_HEADERS';
/** OTLP allows retries only for these statuses. */
const RETRYABLE_STATUSES = [429, 502, 503, 504];

function buildOtlpLogsUrl(endpoint: string): string {
  const problem = httpUrlSchema(OTLP_HEADERS_VARIABLE).safeParse(endpoint).error?.issues[0]?.message;
  if (problem) throw new UserError(`--endpoint: ${problem}`);
  const url = new URL(endpoint);
  const path = url.pathname.replace(/\/$/, '');
  url.pathname = path.endsWith(OTLP_LOGS_PATH) ? path : path + OTLP_LOGS_PATH;
  return url.href;
}

function parseOtlpHeaders(environment: EnvironmentVariables): Record<string, string> {
  const variable = environment.OTEL_EXPORTER_OTLP_LOGS_HEADERS
    ? 'OTEL_EXPORTER_OTLP_LOGS_HEADERS'
    : OTLP_HEADERS_VARIABLE;
  const entries = (environment[variable] ?? '').split(',').filter((entry) => entry.trim() !== '');
  return Object.fromEntries(
    entries.map((entry) => {
      // The error message omits the entry, because it usually contains a key.
      const [, name, value] = /^\s*([\w.-]+)\s*=([\x20-\x7e]*)$/.exec(percentDecode(entry).trimEnd()) ?? [];
      if (!name) throw new UserError(`${variable}: give pairs like name=value, with commas between them`);
      return [name.toLowerCase(), value ?? ''];
    }),
  );
}

function serverMessageSuffix(message: unknown): string {
  return asText(message) && `: ${excerpt(asText(message), MAX_SERVER_MESSAGE_LENGTH)}`;
}

async function readResponseWithBody(response: Response): Promise<[Response, string]> {
  return [response, await response.text()];
}

function rejectionReason({ ok, status }: Response, text: string): string | null {
  const body = asObject(parseJson(text));
  if (status === 401 || status === 403) return `not allowed (HTTP ${status}); put the key in ${OTLP_HEADERS_VARIABLE}`;
  if (!ok) return `the events were not accepted (HTTP ${status})${serverMessageSuffix(body.message)}`;
  const { rejectedLogRecords = 0, errorMessage } = asObject(body.partialSuccess);
  const rejected = Number(rejectedLogRecords);
  return rejected > 0 ? `it rejected ${plural(rejected, 'event')}${serverMessageSuffix(errorMessage)}` : null;
}

export class OtlpCollectorClient {
  readonly url: string;
  private readonly headers: Record<string, string>;
  private readonly timeoutSeconds: number;

  constructor(endpoint: string, timeoutSeconds: number, environment: EnvironmentVariables) {
    this.url = buildOtlpLogsUrl(endpoint);
    this.headers = parseOtlpHeaders(environment);
    this.timeoutSeconds = timeoutSeconds;
  }

  async send(json: string, tries: number = 0): Promise<void> {
    const [reply, text] = await postJson(this.url, json, this.headers, this.timeoutSeconds, readResponseWithBody);
    const seconds = retryAfterSeconds(reply.headers) ?? 2 ** tries;
    if (RETRYABLE_STATUSES.includes(reply.status) && tries < MAX_RETRIES && seconds <= MAX_RETRY_WAIT_SECONDS) {
      await pause(1000 * seconds);
      return this.send(json, tries + 1);
    }
    const rejection = rejectionReason(reply, text);
    if (rejection) throw endpointError(this.url, rejection);
  }
}
