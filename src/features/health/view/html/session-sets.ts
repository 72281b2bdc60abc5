import type { TaskInSession } from '../../../../analysis/distinct-tasks.ts';
import { groupBy } from '../../../../base/group.ts';
import type { SessionSummary } from '../../../../metrics/schema.ts';
import type { SessionLink, SessionListItem, SessionSet } from '../../../../render/page-data.ts';
import type { SessionItemBuilder } from './session-list.ts';

/** A task, and perhaps the line in it that shows why it is in a set. */
export type SetMember = TaskInSession & { line?: number };

/** A view's list of sessions, and the parts of that list that its figures lead to. */
export class SessionSets {
  readonly items: SessionListItem[];
  readonly sets: Record<string, SessionSet> = {};
  private readonly entries: TaskInSession[];
  private readonly rows: Map<SessionSummary, number>;

  constructor(entries: TaskInSession[], itemOf: SessionItemBuilder) {
    const bySession = groupBy(entries, ({ session }) => session);
    this.entries = entries;
    this.items = Array.from(bySession.values(), itemOf);
    this.rows = new Map(Array.from(bySession.keys(), (session, row) => [session, row]));
  }

  /** Returns the key. */
  add(key: string, title: string, tasks: SetMember[]): string {
    const members = new Map<number, SessionSet['members'][number]>();
    for (const { session, number, line } of tasks) {
      const row = this.rows.get(session) as number;
      if (!members.has(row)) members.set(row, line === undefined ? [row, number] : [row, number, line]);
    }
    this.sets[key] = { title, members: [...members.values()] };
    return key;
  }

  addWhere(key: string, title: string, test: (entry: TaskInSession) => boolean): string {
    return this.add(key, title, this.entries.filter(test));
  }

  idOf(session: SessionSummary): string | undefined {
    return this.items[this.rows.get(session) ?? -1]?.id;
  }

  linkTo({ session, number, line }: SetMember): SessionLink {
    return { session: this.idOf(session) as string, task: number, line };
  }
}
