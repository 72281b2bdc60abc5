import { execFileSync } from 'node:child_process';
import { expect } from 'vitest';
import type { Sandbox } from './sandbox.ts';

function commandsIn(output: string): string[] {
  return [...output.matchAll(/(?:^ *|: )(obs [a-z-].*)$/gm)].map(([, command]) => command as string);
}

export function splitInShell(command: string): string[] {
  return execFileSync('sh', ['-c', `printf '%s\\0' ${command}`], { encoding: 'utf8' })
    .split('\0')
    .slice(1, -1);
}

/** Runs a command as a user would, declining each question. It sends nothing to a model and installs no hook. */
function runAsPrinted(sandbox: Sandbox, command: string, options = {}) {
  const dryRun = /^obs (?:agent grade|hook install)/.test(command) ? ['--dry-run'] : [];
  return sandbox.obs([...splitInShell(command), ...dryRun], { ...options, input: 'n\n'.repeat(5) });
}

/** Runs the commands that a run suggests, expecting each to succeed, and returns them. */
export async function runSuggestions(sandbox: Sandbox, args: string[], options = {}): Promise<string[]> {
  const { stdout, stderr } = await sandbox.obs(args, options);
  const commands = commandsIn(stdout + stderr);
  expect(commands, `${args.join(' ')}\n${stdout}${stderr}`).not.toEqual([]);
  for (const command of commands) {
    const result = await runAsPrinted(sandbox, command, options);
    expect(result.status, `${command}\n${result.stderr}`).toBe(0);
    expect(result.stdout).not.toContain('No tasks in this window');
  }
  return commands;
}

/** A health report without its suggested commands, which repeat the paths and flags that it was given. */
export function withoutCommands({ actions, recommendations: _, ...report }) {
  return { ...report, actions: actions.map(({ text }) => text) };
}
