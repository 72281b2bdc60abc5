export interface MessageLine {
  text: string;
  /** `fence` is a line that opens or closes a block, and `fenced` is a line inside one. */
  place: 'unfenced' | 'fence' | 'fenced';
}

const FENCE_REGEX = /^\s*(`{3,}|""")/;

/** A fence that opens and closes on the same line does not start a block. */
function fenceOnLine(line: string): string | undefined {
  const [start, fence] = FENCE_REGEX.exec(line) ?? [];
  return fence && !line.includes(fence, start?.length) ? fence : undefined;
}

/** As in Markdown, only a fence of the same kind and at least the same length closes a block. */
export function markFencedLines(message: string): MessageLine[] {
  let opening: string | undefined;
  return message.split(/\r?\n/).map((text) => {
    const fence = fenceOnLine(text);
    if (opening === undefined) {
      opening = fence;
      return { text, place: fence ? 'fence' : 'unfenced' };
    }
    if (!fence?.startsWith(opening)) return { text, place: 'fenced' };
    opening = undefined;
    return { text, place: 'fence' };
  });
}

function joinLines(lines: MessageLine[], ...places: MessageLine['place'][]): string {
  return lines.flatMap(({ text, place }) => (places.includes(place) ? [text] : [])).join('\n');
}

/** Most messages have neither, and splitting them into lines only to join them again is slow. */
function hasFenceOrCarriageReturn(message: string): boolean {
  return message.includes('```') || message.includes('"""') || message.includes('\r');
}

export function separateFencedBlocks(message: string): { unfenced: string; fenced: string } {
  if (!hasFenceOrCarriageReturn(message)) return { unfenced: message, fenced: '' };
  const lines = markFencedLines(message);
  return { unfenced: joinLines(lines, 'unfenced'), fenced: joinLines(lines, 'fenced') };
}

export function withFencedBlocksLast(message: string): string {
  if (!hasFenceOrCarriageReturn(message)) return `${message}\n`;
  const lines = markFencedLines(message);
  return `${joinLines(lines, 'unfenced')}\n${joinLines(lines, 'fence', 'fenced')}`;
}
