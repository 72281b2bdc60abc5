import { EndpointError } from '../base/errors.ts';
import { connectionCause } from './client.ts';

/** One request, which is safe to repeat: every record has an id by which the receiver can tell it again. */
export async function postCorpus(url: string, json: string, token: string, timeoutSeconds: number): Promise<void> {
  const failure = (cause: string): EndpointError => new EndpointError(`${url.replace(/\?.*/, '')}: ${cause}`);
  if (!/^[\x21-\x7e]*$/.test(token)) throw failure('OBS_SYNC_TOKEN has a character that no header can hold');
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
    body: json,
    // A redirect would send the text somewhere that the user did not choose.
    redirect: 'manual',
    signal: AbortSignal.timeout(Math.ceil(1000 * timeoutSeconds)),
  }).catch((error: Error) => {
    throw failure(
      error.name === 'TimeoutError'
        ? `timed out after ${timeoutSeconds} s`
        : `cannot connect: ${connectionCause(error)}`,
    );
  });
  await response.body?.cancel();
  if (response.status === 401 || response.status === 403)
    throw failure(`OBS_SYNC_TOKEN ${token ? 'was refused' : 'is not set'} (HTTP ${response.status})`);
  if (!response.ok) throw failure(`the corpus was not accepted (HTTP ${response.status})`);
}
