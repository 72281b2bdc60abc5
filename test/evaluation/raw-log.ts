import { readFileSync } from 'node:fs';

// A naive parser of Claude Code logs, used to cross-check the real reader. It shares no code with that reader.

export function rawRecords(path: string) {
  return readFileSync(path, 'utf8')
    .split('\n')
    .flatMap((text, at) => {
      if (text.trim() === '') return [];
      try {
        return [{ line: at + 1, record: JSON.parse(text) }];
      } catch {
        return text.split(/(?<=\})(?=\{")/).map((piece) => ({ line: at + 1, record: JSON.parse(piece) }));
      }
    });
}

/** Groups by message id across all files, takes the maximum of each field, and skips synthetic replies. */
export function expectedBilledTokens(paths: string[]) {
  const fields = ['input_tokens', 'cache_creation_input_tokens', 'cache_read_input_tokens', 'output_tokens'];
  const responses = new Map<string, number[]>();
  for (const { record } of paths.flatMap(rawRecords)) {
    const { type, message } = record.data?.type === 'agent_progress' ? record.data.message : record;
    if (type !== 'assistant' || message.model === '<synthetic>' || !message.usage) continue;
    const earlier = responses.get(message.id) ?? [0, 0, 0, 0];
    responses.set(
      message.id,
      fields.map((field, at) => Math.max(earlier[at], message.usage[field] ?? 0)),
    );
  }
  const sum = (at: number) => [...responses.values()].reduce((tokens, figures) => tokens + figures[at], 0);
  return { input: sum(0), cache_write: sum(1), cache_read: sum(2), output: sum(3) };
}

const MACHINE_PREFIXES = [
  '[Request interrupted',
  'This session is being continued',
  'Implement the following plan:',
  'Operation stopped by hook',
  'Unknown skill:',
  'Tool loaded.',
  'The user ',
  'Caveat:',
  'Stop hook feedback',
  'Base directory for this skill',
  'Continue from where you left off',
  '{"task_id"',
];

export function isMachineText(record: Record<string, unknown>, text: string): boolean {
  const origin = (record.origin as { kind?: string } | undefined)?.kind ?? 'human';
  if (record.isMeta || record.isSidechain || record.isCompactSummary || record.planContent || origin !== 'human')
    return true;
  const hasHarnessTag = /^<[a-z]+[-_][a-z_-]+>|<system[-_](?:reminder|instruction)>|<ide_/.test(text);
  return hasHarnessTag || MACHINE_PREFIXES.some((prefix) => text.startsWith(prefix));
}
