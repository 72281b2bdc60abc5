import type { Note } from '../../store/hook-folder.ts';
import type { HookContext } from './context.ts';

/** The last call that the hooks saw, which the transcript may not hold yet. */
export interface Streak {
  /** A digest of what the call asked for. */
  call: string;
  /** Its id, after those of the same call's failures just before it. */
  ids: string[];
  failed: boolean;
  isCheck: boolean;
}

export function streakOf({ folder, payload }: HookContext): Note<Streak> {
  return folder.note(payload.session ?? '', `streak ${payload.subAgent}`);
}
