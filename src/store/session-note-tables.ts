import type { CategoryTagNote, GradeNote, SessionNote } from '../metrics/session-notes.ts';
import { withoutReasons } from '../scoring/grade.ts';
import { RecordTable, recordId } from './record-table.ts';
import { withUserDatabase } from './user-database.ts';

export interface SessionNoteTables {
  tags: RecordTable<CategoryTagNote>;
  gradings: RecordTable<GradeNote>;
}

export function withSessionNotes<Result>(
  dataFolder: string,
  access: 'read' | 'write',
  use: (tables: SessionNoteTables) => Result,
): Result {
  return withUserDatabase(dataFolder, access === 'write', (database) =>
    use({
      tags: new RecordTable<CategoryTagNote>(database, 'tags', recordId),
      gradings: new RecordTable<GradeNote>(database, 'gradings', recordId),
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
