import type { TaskWithSteps } from '../../../analysis/task-steps.ts';
import { groupBy } from '../../../base/group.ts';
import type { StepMetrics } from '../../../metrics/schema.ts';
import { commandLineOf } from '../../../session/invocation.ts';
import { parseShell } from '../../../session/shell.ts';

const MAX_CHECK_COMMANDS = 3;
const MIN_PASSING_SESSIONS = 2;
/** Matches a command that checks the whole project, with no task-specific file or filter. */
const PROJECT_WIDE_CHECK_REGEX =
  /^(?:[a-z][\w.-]* ){0,3}(?:(test|pytest|vitest|jest|rspec)|(lint|clippy|vet|ruff check|golangci-lint run)|(typecheck|type-check|tsc|mypy)|(build)|(check|verify))(?::[\w-]+)?(?: \.\/\.\.\.| \.| --noEmit)?$/;

/** The project's usual check commands: the most common of each kind, if it passed in several sessions. */
export function findUsualCheckCommands(tasks: TaskWithSteps<StepMetrics>[]): string[] {
  const runs = tasks.flatMap(({ session, steps }) =>
    steps
      .filter(({ check, description }) => check === 'passed' && !description.endsWith('…'))
      .flatMap(({ description }) => parseShell(description))
      .map(commandLineOf)
      .flatMap((command) => {
        const kind = PROJECT_WIDE_CHECK_REGEX.exec(command)?.slice(1).findIndex(Boolean);
        return kind === undefined || /^(?:echo|cd|ls|cat|grep) /.test(command) ? [] : { command, kind, session };
      }),
  );
  const ranked = [...groupBy(runs, ({ command }) => command)]
    .map(([command, own]) => ({
      command,
      kind: own[0]?.kind ?? 0,
      sessions: new Set(own.map(({ session }) => session)).size,
    }))
    .filter(({ sessions }) => sessions >= MIN_PASSING_SESSIONS)
    .sort((a, b) => b.sessions - a.sessions);
  const best = [...groupBy(ranked, ({ kind }) => kind).values()].flatMap((own) => own.slice(0, 1));
  return best
    .slice(0, MAX_CHECK_COMMANDS)
    .sort((a, b) => a.kind - b.kind)
    .map(({ command }) => command);
}
