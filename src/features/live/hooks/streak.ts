import type { StateFile } from '../../../store/hook-folder.ts';
import type { HookContext } from './context.ts';

/** The last call that the hooks saw, which the transcript may not hold yet. */
export interface CallStreak {
  /** A digest of what the call asked for. */
  call: string;
  /** Its id, after those of the same call's failures just before it. */
  ids: string[];
  failed: boolean;
  isCheck: boolean;
}

export function streakFile({ folder, payload }: HookContext): StateFile<CallStreak> {
  return folder.sessionState(payload.session ?? '', `streak ${payload.subAgent}`);
}
