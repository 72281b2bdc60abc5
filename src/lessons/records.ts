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

/** The session and task that a record belongs to. A rating, a reflection or a vent may have neither. */
const taskRef = {
  session_id: nullableString,
  session_key: id.nullable(),
  task_id: id.nullable(),
  project: nullableString,
  project_path: nullableString,
  agent: nullableString,
  model: nullableString,
};

/** The subject of an automatically detected entry. Entries with the same key form one pattern. */
const topic = z.object({
  key: z.string(),
  title: z.string(),
  rule: nullableString,
  section: z.enum(SECTIONS),
  /** Set for a corrected command. */
  commands: z.object({ failed: z.string(), worked: z.string() }).optional(),
  antipattern: z.string().optional(),
  /** Set for a guard violation: the pattern that the guard was created for. */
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
  /** Set for a reflection. */
  cause: nullableString,
  /** Set for a vent that names an owner. */
  owner: z.enum(OWNERS).optional(),
  file: nullableString,
  line: z.int().min(0).nullable(),
  ...taskRef,
  /** A resumed session repeats an earlier session's messages. They are attributed to the session that ended first. */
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
  /** False until the entry's teachings have been matched against the patterns. */
  grouped: z.boolean(),
  /** The result of a review by a model or by the user's agent. */
  review: z.object({ by: z.string(), kind: z.enum(FAILURE_KIND_NAMES).nullable() }).nullable(),
  /** A label or a rescore showed that this was not a failure. The entry is kept but no longer counted. */
  withdrawn: z.boolean(),
});

const decisionFields = { id, pattern: patternId, at: time };

/** The exact text that was inserted to add a rule to a file, so that undo can remove just those bytes. */
const insertion = z.object({
  before: z.string(),
  line: z.string(),
  after: z.string(),
  created_file: z.boolean(),
  guard_file: nullableString,
});

/** One event in a pattern's append-only history. */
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
    /** The projects that the fix applies to, or null for all. */
    projects: z.array(z.string()).nullable(),
    file: nullableString,
    insertion: insertion.nullable(),
  }),
  z.object({ ...decisionFields, verb: z.literal('undo'), fix: id, replaced: z.boolean() }),
  z.object({ ...decisionFields, verb: z.literal('review'), asked: id, model: z.string(), risks: z.array(z.string()) }),
]);

export const ratingSchema = z.object({ id, at: time, value: z.int().min(1).max(10), note: nullableString, ...taskRef });

/** A summary of one task, used to decide whether a failure had a chance to recur. */
export const taskActivitySchema = z.object({
  ...taskRef,
  session_key: id,
  task_id: id,
  at: time,
  /** The user wrote a message in the task. */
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

/** For records that belong to no known session. */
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
