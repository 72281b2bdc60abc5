import type { StateFile } from '../../../store/hook-folder.ts';
import type { HookContext } from './context.ts';

/** The last tool call that the hooks saw. It may not be in the transcript yet. */
export interface CallStreak {
  /** A hash of the call's signature. */
  call: string;
  /** The ids of the identical failed calls just before this one, followed by its own id. */
  ids: string[];
  failed: boolean;
  isCheck: boolean;
}

export function streakFile({ folder, payload }: HookContext): StateFile<CallStreak> {
  return folder.sessionStateFile(payload.session ?? '', `streak ${payload.subAgent}`);
}
