import { EndpointError } from '../base/errors.ts';
import { describeConnectionError } from './client.ts';
import { withoutQuery } from './url.ts';

export function endpointError(url: string, cause: string): EndpointError {
  return new EndpointError(`${withoutQuery(url)}: ${cause}`);
}

/** Posts JSON and passes the response to `read`. The timeout includes `read`. */
export async function postJson<Reply>(
  url: string,
  json: string,
  headers: Record<string, string>,
  timeoutSeconds: number,
  read: (response: Response) => Promise<Reply>,
): Promise<Reply> {
  try {
    const response = await fetch(url, {
      method: 'POST',
      headers: { ...headers, 'content-type': 'application/json' },
      body: json,
      // A redirect would send the data somewhere that the user did not choose.
      redirect: 'manual',
      signal: AbortSignal.timeout(Math.ceil(1000 * timeoutSeconds)),
    });
    return await read(response);
  } catch (error) {
    const isTimeout = (error as Error).name === 'TimeoutError';
    throw endpointError(
      url,
      isTimeout ? `timed out after ${timeoutSeconds} s` : `cannot connect: ${describeConnectionError(error)}`,
    );
  }
}
