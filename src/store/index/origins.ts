import { join } from 'node:path';
import { getOrCompute } from '../../base/once.ts';
import type { Scorer, SessionSummary } from '../../metrics/schema.ts';
import { type Database, prepared } from '../database.ts';

export const ORIGIN_FIELD_NAMES = [
  'project',
  'project_path',
  'project_remote',
  'agent',
  'agent_version',
  'format',
  'time_source',
  'schema_version',
  'scorer',
  'person',
] as const;

/** What many sessions have in common. Names, settings and access are worked out once for each origin. */
export interface SessionOrigin extends Pick<SessionSummary, (typeof ORIGIN_FIELD_NAMES)[number]> {
  id: number;
  /** A path in the transcripts' folder. Only the folder decides which project a session belongs to. */
  source: string | null;
  isSubAgent: boolean;
  models: string[];
  assertions: { id: string }[];
}

type OriginRow = Omit<SessionOrigin, 'scorer' | 'models' | 'project_remote' | 'person'> &
  Record<'scorer' | 'models' | 'assertion_ids', string> &
  Record<'source_folder' | 'project_remote' | 'person', string | null> & { is_sub_agent: number };

/** Origins with the same scorer share one object, which lets reports compare scorers by identity. */
function readAllOrigins(database: Database): SessionOrigin[] {
  const scorers = new Map<string, Scorer>();
  const columns = `id, ${ORIGIN_FIELD_NAMES}, source_folder, is_sub_agent, models, assertion_ids`;
  return Array.from(database.prepare<[], OriginRow>(`SELECT ${columns} FROM origins`).iterate(), (row) => ({
    id: row.id,
    project: row.project,
    project_path: row.project_path,
    project_remote: row.project_remote ?? undefined,
    person: row.person ?? undefined,
    agent: row.agent,
    agent_version: row.agent_version,
    format: row.format,
    time_source: row.time_source,
    schema_version: row.schema_version,
    scorer: getOrCompute(scorers, row.scorer, () => JSON.parse(row.scorer)),
    source: row.source_folder && join(row.source_folder, 'transcript'),
    isSubAgent: row.is_sub_agent === 1,
    models: JSON.parse(row.models),
    assertions: JSON.parse(row.assertion_ids).map((id: string) => ({ id })),
  }));
}

const lastRead: WeakMap<Database, { state: unknown; origins: SessionOrigin[] }> = new WeakMap();

/** Rows never change and ids are never reused, so the table is read again only after one was added or deleted. */
export function readOrigins(database: Database): SessionOrigin[] {
  const state = prepared(database, "SELECT count(*) || ' ' || max(id) FROM origins").pluck().get();
  const last = lastRead.get(database);
  const origins = last && last.state === state ? last.origins : readAllOrigins(database);
  lastRead.set(database, { state, origins });
  return origins;
}
