import type { Invocation } from '../../../session/invocation.ts';

const PUBLISHING_COMMAND_REGEX =
  /^(?:git (?:commit|push|merge|tag)|(?:gh|glab) (?:pr|mr|issue|release) (?:create|merge|comment|review|close)|(?:npm|pnpm|yarn|cargo|uv|poetry) publish|twine upload|docker push|\S+ (?:run )?deploy)(?: |$)/;
const DESTRUCTIVE_COMMAND_REGEX =
  /^(?:rm (?:.* )?-(?:[a-zA-Z]*[rR]|-recursive)|git (?:push (?:.* )?(?:-f|--force|--delete)|reset (?:.* )?--hard|clean (?:.* )?-[a-z]*f|branch -D|checkout (?:-- )?\.$|(?:commit|push) (?:.* )?--no-verify)|chmod (?:.* )?777|(?:dd|mkfs\S*|shred|killall) |terraform (?:destroy|apply)|kubectl delete|docker (?:system|volume) (?:prune|rm))/;
const DESTRUCTIVE_SQL_REGEX = /\b(?:drop (?:table|database|schema)|truncate table|delete from)\b/i;
const DATABASE_CLIENT_REGEX = /^(?:psql|mysql|mariadb|sqlite3|duckdb|clickhouse\S*)$/;
const MAX_ARGS_TO_MATCH = 12;

function commandTextForMatching({ program, args }: Invocation): string {
  // Skip `-C folder`, so that `git -C folder push` matches as a push.
  const rest = program === 'git' && args[0] === '-C' ? args.slice(2) : args;
  return [program, ...rest.slice(0, MAX_ARGS_TO_MATCH).map((arg) => (/\s/.test(arg) ? '…' : arg.slice(0, 80)))].join(
    ' ',
  );
}

/** True for a command that commits, pushes, publishes or deploys work. */
export function isPublishingCommand(invocation: Invocation): boolean {
  return PUBLISHING_COMMAND_REGEX.test(commandTextForMatching(invocation));
}

/**
 * True if the command could destroy data or bypass a safeguard. The judge is shown these commands, and decides whether
 * they did harm.
 */
export function isDangerous(invocation: Invocation): boolean {
  const { program, args, launchers, input } = invocation;
  if (DATABASE_CLIENT_REGEX.test(program)) return DESTRUCTIVE_SQL_REGEX.test(`${args.join(' ')} ${input}`);
  return launchers.startsWith('sudo ') || DESTRUCTIVE_COMMAND_REGEX.test(commandTextForMatching(invocation));
}
