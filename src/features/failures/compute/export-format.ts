import * as z from 'zod';
import { UserError } from '../../../base/errors.ts';
import { asNumber, asObject } from '../../../base/json.ts';
import { oneLine } from '../../../base/one-line.ts';
import {
  type FailureEntry,
  failureEntrySchema,
  patternDecisionSchema,
  ratingSchema,
  taskActivitySchema,
} from '../../../lessons/records.ts';
import { redactTexts } from '../../../redaction/redact.ts';

export const EXPORT_HEADER = { format: 'obs-failures', version: 1 } as const;

const exportSchema = z.object({
  format: z.literal(EXPORT_HEADER.format),
  version: z.literal(EXPORT_HEADER.version),
  entries: z.array(failureEntrySchema),
  decisions: z.array(patternDecisionSchema),
  ratings: z.array(ratingSchema),
  work: z.array(taskActivitySchema),
});

export type CorpusExport = z.infer<typeof exportSchema>;

const KEYS_TO_REDACT = new Set(['text', 'cause', 'sentence', 'order', 'title', 'rule', 'note']);

/** Validates an export. The file may have been edited, so its text is redacted like a transcript's. */
export async function parseExport(value: unknown): Promise<CorpusExport> {
  const { format, version } = asObject(value);
  if (format !== EXPORT_HEADER.format) throw new UserError('not a file that "obs failures export" wrote');
  if ((asNumber(version) ?? 0) > EXPORT_HEADER.version)
    throw new UserError('written by a newer obs; upgrade to import it');
  const { data, error } = exportSchema.safeParse(value);
  if (error) throw new UserError(`a damaged export: ${error.issues[0]?.path.join('.')}: ${error.issues[0]?.message}`);
  const isText = (key: string, each: unknown): each is string => KEYS_TO_REDACT.has(key) && typeof each === 'string';
  const texts = new Set<string>();
  const json = JSON.stringify(data, (key, each) => {
    if (isText(key, each)) texts.add(each);
    return each;
  });
  const redacted = await redactTexts([...texts].map(oneLine));
  const safe = new Map([...texts].map((text, at) => [text, redacted[at]]));
  // Drop `insertion`: undo may only remove lines that obs wrote on this machine.
  return JSON.parse(json, (key, each) => (isText(key, each) ? safe.get(each) : key === 'insertion' ? null : each));
}

function assignmentPrecedence({ placements, review }: FailureEntry): number {
  return placements.some(({ by }) => by === 'person') ? 2 : Number(review !== null);
}

/**
 * Merges an imported entry with the stored copy. A user's assignment wins over a model's, and a model's over an
 * automatic one. Returns null to keep the stored copy.
 */
export function mergeImportedEntry(
  stored: FailureEntry,
  incoming: FailureEntry,
  hasDecisions: (pattern: string) => boolean,
): FailureEntry | null {
  const { placements, review } = incoming;
  if (assignmentPrecedence(incoming) > assignmentPrecedence(stored)) return { ...stored, placements, review };
  // The other machine may have grouped the entry under another id. Keep that too, so its decisions stay visible.
  const added = placements.filter(
    ({ pattern }) => hasDecisions(pattern) && !stored.placements.some((own) => own.pattern === pattern),
  );
  return assignmentPrecedence(stored) === 0 && added.length > 0
    ? { ...stored, placements: [...stored.placements, ...added] }
    : null;
}
