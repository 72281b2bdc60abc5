import type { PromptOrigin } from '../session/session.ts';

/** What decides which task a turn is in. */
export interface TurnOutline {
  origin: PromptOrigin | null;
  startsTask: boolean;
  isAnswered: boolean;
  /** The prompt is a person's message, with a signal that counts. */
  hasSignal: boolean;
  /** The person approved a plan, which is an answer although it leaves no message. */
  isHandOff: boolean;
}

export interface TurnGroup<Turn> {
  turns: Turn[];
  /** The turns whose message follows work in this task, including the one that starts the next task. */
  reactions: Turn[];
  isAttended: boolean;
}

/** Groups a session's turns into tasks. A request that the agent never answered is in none. */
export function groupTurns<Turn>(turns: Turn[], outlineOf: (turn: Turn) => TurnOutline): TurnGroup<Turn>[] {
  const groups: { turns: Turn[]; reactions: Turn[]; outlines: TurnOutline[] }[] = [];
  let current: (typeof groups)[number] | undefined;
  let hasPerson = false;
  for (const turn of turns) {
    const outline = outlineOf(turn);
    hasPerson ||= outline.origin !== null && outline.origin !== 'generated' && outline.origin !== 'scheduled';
    if (current && current === groups.at(-1) && outline.hasSignal) current.reactions.push(turn);
    if (!current || outline.startsTask) current = { turns: [], reactions: [], outlines: [] };
    current.turns.push(turn);
    current.outlines.push(outline);
    if (outline.isAnswered && current !== groups.at(-1)) groups.push(current);
  }
  const isScheduled = ({ outlines }: (typeof groups)[number]): boolean => outlines[0]?.origin === 'scheduled';
  // Moving on to another task is an answer, but a timer that starts one is not.
  const lastRequest = hasPerson ? groups.findLastIndex((each) => !isScheduled(each) || each.reactions.length > 0) : -1;
  return groups.map((group, at) => {
    const { turns, reactions, outlines } = group;
    const movedOn = at < lastRequest && !isScheduled(group);
    const isAttended = movedOn || reactions.length > 0 || outlines.some(({ isHandOff }) => isHandOff);
    return { turns, reactions, isAttended };
  });
}
