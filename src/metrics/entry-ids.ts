import { digest } from '../base/digest.ts';

export function messageEntryId(messageId: string): string {
  return digest('message', messageId);
}

export function occurrenceEntryId(source: 'antipattern' | 'command', anchor: string, name: string): string {
  return digest(source, anchor, name);
}

export function assertionEntryId(sessionKey: string, assertion: string): string {
  return digest('assertion', sessionKey, assertion);
}
