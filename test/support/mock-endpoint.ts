import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { hashText, hashToBucket, splitNormalisedWords } from '../../src/embedding/ngrams.ts';

export interface MockRequest {
  path: string;
  authorization?: string;
  headers: IncomingHttpHeaders;
  body: { model: string; input: string[]; encoding_format?: string; messages: { role: string; content: string }[] };
}

/** `hang` never replies. `endless` replies with a success status but never finishes the body. */
export type MockReply = { status?: number; headers?: Record<string, string>; body: unknown } | 'hang' | 'endless';

const SIZE = 128;

/** A toy embedding of hashed word counts, good enough to tell related texts from unrelated ones. */
export function wordCounts(text: string): number[] {
  const vector = Array(SIZE).fill(0.01);
  for (const word of new Set(splitNormalisedWords(text))) vector[hashToBucket(hashText(word), SIZE)]++;
  return vector;
}

/** Returns the vectors in reverse order, to check that the client matches them by `index`. */
export function vectorsReply({ body }: MockRequest, vectorOf: (text: string) => unknown = wordCounts): MockReply {
  return { body: { data: body.input.map((text, index) => ({ index, embedding: vectorOf(text) })).reverse() } };
}

export function chatReply(content: string | null): MockReply {
  return { body: { choices: [{ message: { role: 'assistant', content } }] } };
}

/** Tells the client to retry after 1 ms, so tests do not wait for a backoff. */
export function errorReply(status: number, message: string): MockReply {
  return { status, headers: { 'retry-after-ms': '1' }, body: { error: { message } } };
}

/** Starts an OpenAI-compatible server on loopback, and closes it when the test ends. */
export async function mockEndpoint(answer: (request: MockRequest) => MockReply = vectorsReply) {
  const requests: MockRequest[] = [];
  const server = createServer(async (incoming, response) => {
    const body = (await json(incoming)) as MockRequest['body'];
    const { url: path = '', headers } = incoming;
    const request = { path, authorization: headers.authorization, headers, body };
    requests.push(request);
    const reply = mock.answer(request);
    if (reply === 'hang') return;
    if (reply === 'endless') return void response.write('{');
    response.writeHead(reply.status ?? 200, { 'content-type': 'application/json', ...reply.headers });
    response.end(typeof reply.body === 'string' ? reply.body : JSON.stringify(reply.body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const mock = { url, requests, answer, close, texts: () => requests.flatMap(({ body }) => body.input) };
  return mock;
}
