import type { EnvironmentVariables } from './format.ts';

/** The environment variables in which agents pass the session id to the commands that they run. */
const SESSION_ID_ENV_VARIABLES: [agent: string, variable: string][] = [
  ['claude-code', 'CLAUDE_CODE_SESSION_ID'],
  ['codex', 'CODEX_THREAD_ID'],
  ['gptme', 'GPTME_SESSION_ID'],
];

/** Returns null outside an agent, or when one agent has started another and both variables are set. */
export function detectCallingSession(
  environment: EnvironmentVariables,
  agent?: string,
): { agent: string; id: string } | null {
  const [only, ...others] = SESSION_ID_ENV_VARIABLES.flatMap(([name, variable]) => {
    const id = environment[variable]?.trim();
    return id && name === (agent ?? name) ? { agent: name, id } : [];
  });
  return only && others.length === 0 ? only : null;
}
