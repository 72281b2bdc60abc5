import type { Grading, SessionNote, Tag } from '../metrics/session-notes.ts';
import { withoutReasons } from '../scoring/grade.ts';
import { byId, RecordTable } from './record-table.ts';
import { withUserDatabase } from './user-database.ts';

export interface SessionNoteTables {
  tags: RecordTable<Tag>;
  gradings: RecordTable<Grading>;
}

export function withSessionNotes<Result>(
  dataFolder: string,
  access: 'read' | 'write',
  use: (tables: SessionNoteTables) => Result,
): Result {
  return withUserDatabase(dataFolder, access === 'write', (database) =>
    use({
      tags: new RecordTable<Tag>(database, 'tags', byId),
      gradings: new RecordTable<Grading>(database, 'gradings', byId),
    }),
  );
}

export function forgetGradeReasons(dataFolder: string, isOfSession: (note: SessionNote) => boolean): void {
  withSessionNotes(dataFolder, 'write', ({ gradings }) => {
    for (const { grade, ...grading } of gradings.all().filter(isOfSession))
      if (grade) gradings.save([{ ...grading, grade: withoutReasons(grade) }]);
  });
}

export function forgetSessionNotes(dataFolder: string, isOfSession: (note: SessionNote) => boolean): void {
  withSessionNotes(dataFolder, 'write', ({ tags, gradings }) => {
    tags.remove(tags.all().filter(isOfSession));
    gradings.remove(gradings.all().filter(isOfSession));
  });
}
