import * as z from 'zod';
import { packageVersion } from '../workspace/package-files.ts';
import { ROUTES, type Route } from './api.ts';
import { RESPONSE_SCHEMAS } from './response-schemas.ts';

const ERROR_DESCRIPTIONS = {
  400: 'A parameter is unknown, repeated or not valid.',
  401: "The request lacks the server's token.",
  403: 'The Host header is not a name of this server, or another site made the request.',
  500: 'The settings or the stored data cannot be used.',
};
const LOOKUP_ERROR_DESCRIPTIONS = { 404: 'There is no such session or task.', 409: 'The id fits several sessions.' };

/** Many OpenAPI tools cannot read tuples. The only tuple here has items of one type, so an array is equivalent. */
function rewriteTupleAsArray({ jsonSchema: schema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  const { prefixItems: items } = schema;
  if (items)
    Object.assign(schema, { prefixItems: undefined, items: items[0], minItems: items.length, maxItems: items.length });
}

function zodToJsonSchema(schema: z.ZodType, io: 'input' | 'output'): z.core.JSONSchema.BaseSchema {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, { io, override: rewriteTupleAsArray });
  return rest;
}

function buildOpenApiResponse(description: string, name: keyof typeof RESPONSE_SCHEMAS): object {
  return { description, content: { 'application/json': { schema: { $ref: `#/components/schemas/${name}` } } } };
}

function buildOpenApiOperation({ path, summary, parameters, responseSchema }: Route): object {
  const errors = Object.entries({ ...ERROR_DESCRIPTIONS, ...(path.includes(':id') && LOOKUP_ERROR_DESCRIPTIONS) });
  return {
    operationId: `get${responseSchema}`,
    summary,
    parameters: Object.entries(parameters.shape).map(([name, own]) => {
      // Use the output schema, because a query value becomes a number only after parsing.
      const { description, ...schema } = zodToJsonSchema(own, 'output');
      const isInPath = path.includes(`:${name}`);
      return { name, in: isInPath ? 'path' : 'query', required: isInPath, description, schema };
    }),
    responses: {
      200: buildOpenApiResponse('The result.', responseSchema),
      ...Object.fromEntries(
        errors.map(([status, description]) => [status, buildOpenApiResponse(description, 'Error')]),
      ),
    },
  };
}

export function buildOpenApiDocument(): object {
  return {
    openapi: '3.1.0',
    info: {
      title: 'obs',
      version: packageVersion(),
      description: 'Scores of coding agents. A release may add keys, and removes none.',
    },
    security: [{ token: [] }],
    paths: Object.fromEntries(
      ROUTES.map((each) => [each.path.replace(/:(\w+)/, '{$1}'), { get: buildOpenApiOperation(each) }]),
    ),
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      // Use the input schemas, because they allow additional keys.
      schemas: Object.fromEntries(
        Object.entries(RESPONSE_SCHEMAS).map(([name, schema]) => [name, zodToJsonSchema(schema, 'input')]),
      ),
    },
  };
}
