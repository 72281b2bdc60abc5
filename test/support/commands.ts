import type { Command } from 'commander';

/** A command and all its subcommands, each with its full name. */
export function commandsUnder(command: Command, name = 'obs'): [string, Command][] {
  return [[name, command], ...command.commands.flatMap((each) => commandsUnder(each, `${name} ${each.name()}`))];
}
