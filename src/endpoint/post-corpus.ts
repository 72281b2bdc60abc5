import { endpointError, postJson } from './post.ts';

/** Only the status matters, so do not wait for a slow or endless body. */
async function discardBody(response: Response): Promise<Response> {
  await response.body?.cancel();
  return response;
}

/** Uploads the failure corpus. It is safe to repeat, because the receiver can deduplicate records by id. */
export async function postFailureCorpus(
  url: string,
  json: string,
  token: string,
  timeoutSeconds: number,
): Promise<void> {
  if (!/^[\x21-\x7e]*$/.test(token)) throw endpointError(url, 'OBS_SYNC_TOKEN has a character that no header can hold');
  const { status, ok } = await postJson(
    url,
    json,
    token ? { authorization: `Bearer ${token}` } : {},
    timeoutSeconds,
    discardBody,
  );
  if (status === 401 || status === 403)
    throw endpointError(url, `OBS_SYNC_TOKEN ${token ? 'was refused' : 'is not set'} (HTTP ${status})`);
  if (!ok) throw endpointError(url, `the export was not accepted (HTTP ${status})`);
}
