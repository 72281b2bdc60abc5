import { digest } from '../base/digest.ts';
import { truncateMiddle } from '../base/excerpt.ts';
import { asObject, asObjects } from '../base/json.ts';
import { oneLine } from '../base/one-line.ts';
import type { EndpointSettings } from '../config/schema.ts';
import { denseVector, type Embedder, type Vector, ZERO_VECTOR } from '../embedding/embedder.ts';
import { redactTexts } from '../redaction/redact.ts';
import type { EnvironmentVariables } from '../sources/format.ts';
import { EndpointClient } from './client.ts';
import { truncateToTokens } from './token-budget.ts';

// OpenAI allows 8,192 tokens per input, and 300,000 tokens and 2,048 inputs per request. A token is at least one byte
// and a UTF-16 unit at most three, so these values meet all three limits for any text. They also keep requests short on
// a slow local server, where a failure loses only the current batch.
const MAX_INPUT_LENGTH = 1500;
export const BATCH_SIZE = 64;

/** Much longer than what is sent, so that a secret split by this cut is far from the text that is sent. */
const MAX_LENGTH_TO_REDACT = 16_000;

export function redactForSending(texts: string[]): Promise<string[]> {
  return redactTexts(texts.map((text) => oneLine(truncateMiddle(text, MAX_LENGTH_TO_REDACT))));
}

/** Embeds texts through an OpenAI-compatible endpoint, up to `BATCH_SIZE` texts per request. */
export class OpenAiEmbedder implements Embedder {
  readonly id: string;
  private readonly endpoint: EndpointClient;
  private readonly settings: EndpointSettings;
  private readonly knownLength: () => number | null;

  /** `knownLength` returns the dimension of earlier vectors from this endpoint and model. */
  constructor(
    settings: EndpointSettings,
    environment: EnvironmentVariables,
    knownLength: (id: string) => number | null,
  ) {
    const { base_url, embedding_model, embedding_tokens, timeout_seconds } = settings;
    this.id = `openai-${digest(base_url, embedding_model, embedding_tokens)}`;
    this.endpoint = new EndpointClient(base_url, timeout_seconds, environment);
    this.settings = settings;
    this.knownLength = () => knownLength(this.id);
  }

  async embed(texts: string[]): Promise<Vector[]> {
    const inputs = (await redactForSending(texts)).map((text) =>
      truncateToTokens(text, this.settings.embedding_tokens, MAX_INPUT_LENGTH),
    );
    const input = inputs.filter((text) => text !== '');
    const vectors = input.length === 0 ? [] : await this.requestVectors(input);
    return inputs.map((text) => (text === '' ? ZERO_VECTOR : (vectors.shift() as Vector)));
  }

  private async requestVectors(input: string[]): Promise<Vector[]> {
    const model = this.settings.embedding_model;
    // By default the SDK asks for base64, and a server that ignores the option then produces short zero vectors.
    const reply = await this.endpoint.send((client) =>
      client.embeddings.create({ model, input, encoding_format: 'float' }),
    );
    const rows = asObjects(asObject(reply).data);
    if (rows.length !== input.length)
      throw this.endpoint.createError(`gave ${rows.length} vectors for ${input.length} texts`);
    const byIndex = new Map(rows.map((row) => [row.index, row.embedding]));
    let length = this.knownLength();
    return input.map((_, index) => {
      const vector = this.toUnitVector(byIndex.get(index), length);
      length = vector.values.length;
      return vector;
    });
  }

  private toUnitVector(embedding: unknown, length: number | null): Vector {
    if (!Array.isArray(embedding)) throw this.endpoint.createError('gave no list of numbers for one of the texts');
    if (!embedding.every(Number.isFinite))
      throw this.endpoint.createError('gave a vector that is not all finite numbers');
    const norm = Math.hypot(...embedding);
    if (norm === 0) throw this.endpoint.createError('gave a zero vector');
    if (length !== null && embedding.length !== length) {
      throw this.endpoint.createError(
        `gave a vector of ${embedding.length} numbers where earlier ones had ${length}; if it serves another model now, name that with --embedding-model`,
      );
    }
    return denseVector(Float32Array.from(embedding, (value: number) => value / norm));
  }
}
