import * as z from 'zod';
import { projectOf } from '../session/project.ts';
import { FORCES } from './instruction.ts';
import { FAILURE_KIND_NAMES, SECTIONS } from './kinds.ts';
import { OWNERS } from './owners.ts';

export const ENTRY_SOURCES = [
  'pushback',
  'instruction',
  'antipattern',
  'command',
  'rating',
  'reflection',
  'drift',
  'assertion',
  'vent',
] as const;
export const SEVERITIES = ['low', 'medium', 'high'] as const;

const id = z.string().regex(/^[0-9a-f]{16}$/);
const patternId = z.string().regex(/^[0-9a-f]{8}$/);
const time = z.iso.datetime();
const nullableString = z.string().nullable();

/** The session, and the task in it, that something belongs to. A rating, a reflection or a vent may have neither. */
const taskRef = {
  session_id: nullableString,
  session_key: id.nullable(),
  task_id: id.nullable(),
  project: nullableString,
  project_path: nullableString,
  agent: nullableString,
  model: nullableString,
};

/** What an entry that nobody put into words is about. Entries with one key are one pattern. */
const topic = z.object({
  key: z.string(),
  title: z.string(),
  rule: nullableString,
  section: z.enum(SECTIONS),
  /** For a corrected command. */
  commands: z.object({ failed: z.string(), worked: z.string() }).optional(),
  antipattern: z.string().optional(),
  /** For the breach of a guard: the pattern that the guard was made for. */
  pattern: patternId.optional(),
});

const placement = z.object({
  pattern: patternId,
  /** The sentence that puts the entry in this pattern; null for the entry as a whole. */
  sentence: nullableString,
  by: z.enum(['obs', 'model', 'person']),
});

export const entrySchema = z.object({
  id,
  source: z.enum(ENTRY_SOURCES),
  severity: z.enum(SEVERITIES),
  at: time,
  text: z.string(),
  /** For a reflection. */
  cause: nullableString,
  /** For a vent that names one. */
  owner: z.enum(OWNERS).optional(),
  file: nullableString,
  line: z.int().min(0).nullable(),
  ...taskRef,
  /** A resumed session repeats an earlier one's messages, and they belong to the session that ended first. */
  session_end: time.nullable(),
  teachings: z.array(
    z.object({
      sentence: z.string(),
      lesson: nullableString,
      instruction: z.object({ order: z.string(), force: z.enum(FORCES) }).nullable(),
    }),
  ),
  topic: topic.nullable(),
  placements: z.array(placement),
  /** False while it may teach something for which no pattern has been sought yet. */
  grouped: z.boolean(),
  /** What a model or the user's agent made of it. */
  review: z.object({ by: z.string(), kind: z.enum(FAILURE_KIND_NAMES).nullable() }).nullable(),
  /** A label or a new scoring showed that it was no failure. It is kept, and no longer counts. */
  withdrawn: z.boolean(),
});

const decisionFields = { id, pattern: patternId, at: time };

/** The text that put a rule into a file, so that just those bytes can be taken out again. */
const insertion = z.object({
  before: z.string(),
  line: z.string(),
  after: z.string(),
  created_file: z.boolean(),
  guard_file: nullableString,
});

/** A pattern's history, which only ever grows. */
export const decisionSchema = z.discriminatedUnion('verb', [
  z.object({ ...decisionFields, verb: z.enum(['confirm', 'dismiss', 'unmerge']) }),
  z.object({ ...decisionFields, verb: z.literal('merge'), into: patternId, by: z.enum(['obs', 'person']) }),
  z.object({
    ...decisionFields,
    verb: z.literal('name'),
    title: z.string(),
    rule: nullableString,
    by: z.enum(['model', 'person']),
  }),
  z.object({
    ...decisionFields,
    verb: z.literal('fix'),
    /** When the fix took effect, which can be before it was recorded. */
    since: time,
    cause: nullableString,
    rule: nullableString,
    commit: nullableString,
    /** The projects that the fix reaches; null for all. */
    projects: z.array(z.string()).nullable(),
    file: nullableString,
    insertion: insertion.nullable(),
  }),
  z.object({ ...decisionFields, verb: z.literal('undo'), fix: id, replaced: z.boolean() }),
  z.object({ ...decisionFields, verb: z.literal('review'), asked: id, model: z.string(), risks: z.array(z.string()) }),
]);

export const ratingSchema = z.object({ id, at: time, value: z.int().min(1).max(10), note: nullableString, ...taskRef });

/** One task, as far as it matters to whether a failure had the chance to come back. */
export const taskActivitySchema = z.object({
  ...taskRef,
  session_key: id,
  task_id: id,
  at: time,
  /** A person wrote in it. */
  attended: z.boolean(),
  edited: z.boolean(),
  programs: z.array(z.string()),
});

export type Entry = z.infer<typeof entrySchema>;
export type EntrySource = Entry['source'];
export type Topic = z.infer<typeof topic>;
export type Placement = z.infer<typeof placement>;
export type Decision = z.infer<typeof decisionSchema>;
export type Fix = Extract<Decision, { verb: 'fix' }>;
export type Insertion = z.infer<typeof insertion>;
export type Rating = z.infer<typeof ratingSchema>;
export type TaskActivity = z.infer<typeof taskActivitySchema>;
export type TaskRef = Pick<Entry, keyof typeof taskRef>;

/** For what belongs to no known session. */
export function taskRefForFolder(folder: string | null): TaskRef {
  const project = projectOf(folder, null);
  const unknown = { session_id: null, session_key: null, task_id: null, agent: null, model: null };
  return { ...unknown, project: project?.name ?? null, project_path: project?.path ?? null };
}

export function newEntry(
  known: Pick<Entry, 'id' | 'source' | 'severity' | 'at' | 'text'> & TaskRef & Partial<Entry>,
): Entry {
  const defaults = { cause: null, file: null, line: null, session_end: null, topic: null, review: null };
  return { ...defaults, teachings: [], placements: [], grouped: false, withdrawn: false, ...known };
}
