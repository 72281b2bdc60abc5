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

export function separateFencedBlocks(message: string): { unfenced: string; fenced: string } {
  const lines = markFencedLines(message);
  return { unfenced: joinLines(lines, 'unfenced'), fenced: joinLines(lines, 'fenced') };
}

export function withFencedBlocksLast(message: string): string {
  const lines = markFencedLines(message);
  return `${joinLines(lines, 'unfenced')}\n${joinLines(lines, 'fence', 'fenced')}`;
}
