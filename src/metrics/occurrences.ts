import { type Anchor, EntryAnchors } from './entry-anchors.ts';
import { occurrenceEntryId } from './entry-ids.ts';
import type { Finding, LessonFacts, SessionMetrics, TaskMetrics } from './schema.ts';

type CorrectedCommandFacts = LessonFacts['corrected_commands'][number];

export type Fault = { source: 'antipattern'; finding: Finding } | { source: 'command'; command: CorrectedCommandFacts };

/** A finding or a corrected command. Those with one `id` make one failure entry. */
export interface Occurrence {
  fault: Fault;
  task: TaskMetrics;
  /** The rule, or the pair of commands. */
  name: string;
  /** Never empty. */
  lines: number[];
  log: string | undefined;
  at: string | null;
  /** From the first line of evidence. */
  id: string;
  /** The ids from the other lines. Split differently, the same evidence may be reported from any of them. */
  aliases: string[];
  /** Ids that the entry may have been stored under, but that may also be another entry's. */
  possibleIds: string[];
  /** Version 0.1.0 made one entry for each name and task, from the task's first response. */
  taskBasedId: string;
}

type UnanchoredOccurrence = Pick<Occurrence, 'fault' | 'name' | 'lines' | 'log'> & { subject: string };

function listFaults({ line, findings, lesson_facts }: TaskMetrics): UnanchoredOccurrence[] {
  const commands = lesson_facts.corrected_commands.filter(({ failed }) => failed !== '');
  return [
    ...findings.map(
      (finding): UnanchoredOccurrence => ({
        fault: { source: 'antipattern', finding },
        name: finding.id,
        subject: finding.subject,
        lines: finding.lines.length > 0 ? finding.lines : [line],
        log: finding.log,
      }),
    ),
    ...commands.map(
      (command): UnanchoredOccurrence => ({
        fault: { source: 'command', command },
        name: `command ${command.failed}\n${command.worked}`,
        subject: '',
        lines: [command.line],
        log: command.log,
      }),
    ),
  ];
}

/** A timer can start hundreds of turns after one message, so in a program's turn the step is the anchor. */
function preferredFirst({ message, step, isInProgramTurn }: Anchor): [string, ...string[]] {
  if (message === null) return [step];
  return isInProgramTurn ? [step, message] : [message, step];
}

/** In the order of the session's tasks. */
export function listOccurrences(session: SessionMetrics): Occurrence[] {
  const anchors = new EntryAnchors(session);
  const repeats = new Map<string, number>();
  const countRepeat = (key: string): number => repeats.set(key, (repeats.get(key) ?? 0) + 1).get(key) ?? 1;
  return session.task_metrics.flatMap((task) =>
    listFaults(task).map(({ subject, ...found }): Occurrence => {
      const { fault, name, lines, log } = found;
      const places = lines.map((line) => anchors.anchorAt({ line, log }));
      const first = places[0] as Anchor;
      // In a file with all its records on one line, only the subject and the order tell occurrences apart.
      const detail = first.isAmbiguous ? ` ${subject} ${countRepeat(`${first.step} ${name} ${subject}`)}` : '';
      const ids = places.map((place) =>
        preferredFirst(place).map((anchor) => occurrenceEntryId(fault.source, anchor + detail, name)),
      );
      const [id, ...aliases] = new Set(ids.map(([preferred]) => preferred)) as Set<string>;
      const taskBasedId = occurrenceEntryId(fault.source, task.responses[0]?.id ?? task.id, name);
      const ofTask = countRepeat(taskBasedId) === 1 ? [taskBasedId] : [];
      return {
        ...found,
        task,
        at: first.at,
        id: id as string,
        // As a turn grows, a rule may name another of its steps. The turn's first response stays.
        aliases: first.isInProgramTurn ? [...aliases, ...ofTask] : aliases,
        possibleIds: [...new Set([...ids.flatMap((each) => each.slice(1)), ...ofTask])],
        taskBasedId,
      };
    }),
  );
}
