import type { Environment } from './format.ts';

/** The variables by which an agent tells the commands that it runs which session they are in. */
const VARIABLES: [agent: string, variable: string][] = [
  ['claude-code', 'CLAUDE_CODE_SESSION_ID'],
  ['codex', 'CODEX_THREAD_ID'],
  ['gptme', 'GPTME_SESSION_ID'],
];

/** Null outside an agent, and in one that another has started, where both their variables are set. */
export function runningSession(environment: Environment, agent?: string): { agent: string; id: string } | null {
  const [only, ...others] = VARIABLES.flatMap(([name, variable]) => {
    const id = environment[variable]?.trim();
    return id && name === (agent ?? name) ? { agent: name, id } : [];
  });
  return only && others.length === 0 ? only : null;
}
