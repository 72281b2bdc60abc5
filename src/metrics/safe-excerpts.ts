import { concatMap } from '../base/concat-map.ts';
import { firstChars, lastChars, truncate } from '../base/excerpt.ts';
import { type Memo, memoise } from '../base/memo.ts';
import { getOrCompute } from '../base/once.ts';
import { oneLine } from '../base/one-line.ts';
import { redactTexts } from '../redaction/redact.ts';
import { findDistinctiveSecrets, isSecretAnswer, redactAllOccurrences } from '../redaction/repeated.ts';
import type { TurnWithWork } from './derive-tasks.ts';
import type { SessionMetrics } from './schema.ts';
import type { TextRewriter } from './transcript-text.ts';
import { rewriteSessionText, rewriteStepsText, rewriteTurnText } from './transcript-text.ts';

/**
 * Extra characters that redaction sees past the excerpt, so that truncation cannot leave an unrecognisable half of a
 * secret.
 */
const REDACTION_MARGIN_CHARS = 300;

/** A text, cut so that it is a little longer than what will be stored. */
interface Excerpt {
  text: string;
  /** The secrets that were taken out of it, and that must go from every other text too. */
  secrets: string[];
}

/** A part of the metrics that holds text. */
interface TextPart {
  /** The part's results are kept for as long as this object is. */
  key: object;
  rewrite(rewriter: TextRewriter): unknown;
}

export interface ExcerptCache {
  /** Each part's excerpts, in the order in which its texts are rewritten. */
  excerpts: WeakMap<object, Excerpt[]>;
  redactedTurns: Memo<TurnWithWork, TurnWithWork>;
}

/** Cuts and redacts the texts of these parts, and adds them to `excerpts`. */
async function addExcerpts(parts: TextPart[], excerpts: ExcerptCache['excerpts']): Promise<void> {
  // File names and commands repeat often, so each distinct text is redacted only once.
  const byLimit = new Map<number, Map<string, Excerpt>>();
  const distinct: Excerpt[] = [];
  const excerptOf = (...[text, limit, keep]: Parameters<TextRewriter>): Excerpt =>
    getOrCompute(
      getOrCompute(byLimit, limit, () => new Map<string, Excerpt>()),
      text,
      () => {
        const cut = keep === 'end' ? lastChars : firstChars;
        const kept = keep === 'lines' ? text : cut(oneLine(cut(text, 8 * limit)), limit + REDACTION_MARGIN_CHARS);
        const excerpt = { text: kept, secrets: [] };
        distinct.push(excerpt);
        return excerpt;
      },
    );
  const found = parts.map(({ key, rewrite }) => {
    const own: Excerpt[] = [];
    rewrite((text, limit, keep) => {
      own.push(excerptOf(text, limit, keep));
      return text;
    });
    return { key, own };
  });
  const redacted = await redactTexts(distinct.map(({ text }) => text));
  for (const [at, excerpt] of distinct.entries()) {
    if (excerpt.text !== redacted[at]) excerpt.secrets = findDistinctiveSecrets(excerpt.text);
    excerpt.text = redacted[at] ?? '';
  }
  for (const { key, own } of found) excerpts.set(key, own);
}

/** Replaces a part's texts, in order, with its excerpts. */
function createExcerptRewriter(excerpts: Excerpt[], secrets: string[]): TextRewriter {
  const texts = redactAllOccurrences(
    excerpts.map(({ text }) => text),
    secrets,
  ).values();
  return (_, limit, keep) => {
    const safe = texts.next().value ?? '';
    return keep === 'end' && safe.length > limit ? `…${lastChars(safe, limit - 1)}` : truncate(safe, limit);
  };
}

function withoutNeedlessFullText(turn: TurnWithWork): TurnWithWork {
  return turn.full_text === turn.text ? { ...turn, full_text: undefined } : turn;
}

function findSecretAnswers(turns: TurnWithWork[]): string[] {
  return turns
    .filter(({ message, text }) => message && isSecretAnswer(message.previous_reply, text.trim()))
    .map(({ text }) => text.trim());
}

/**
 * Cuts the excerpts, and redacts all transcript text. Tasks take their text from turns, so `metrics` needs none yet.
 */
export async function withRedactedExcerpts(
  metrics: SessionMetrics,
  turns: TurnWithWork[],
  cache?: ExcerptCache,
): Promise<{ metrics: SessionMetrics; turns: TurnWithWork[] }> {
  const excerpts = cache?.excerpts ?? new WeakMap<object, Excerpt[]>();
  const parts: TextPart[] = [
    { key: metrics, rewrite: (rewriter) => rewriteSessionText(metrics, rewriter) },
    ...turns.map((turn): TextPart => ({ key: turn, rewrite: (rewriter) => rewriteTurnText(turn, rewriter) })),
    ...turns.map(
      ({ execution_trace: steps }): TextPart => ({
        key: steps,
        rewrite: (rewriter) => rewriteStepsText(steps, rewriter),
      }),
    ),
  ];
  await addExcerpts(
    parts.filter(({ key }) => !excerpts.has(key)),
    excerpts,
  );
  const excerptsOf = (key: object): Excerpt[] => excerpts.get(key) ?? [];
  const found = concatMap(parts, ({ key }) => concatMap(excerptsOf(key), (excerpt) => excerpt.secrets));
  const secrets = [...new Set([...findSecretAnswers(turns), ...found])];
  const rewriterOf = (key: object): TextRewriter => createExcerptRewriter(excerptsOf(key), secrets);
  return {
    metrics: rewriteSessionText(metrics, rewriterOf(metrics)),
    turns: turns.map((turn) =>
      memoise(cache?.redactedTurns, turn, secrets, () => ({
        ...withoutNeedlessFullText(rewriteTurnText(turn, rewriterOf(turn))),
        execution_trace: rewriteStepsText(turn.execution_trace, rewriterOf(turn.execution_trace)),
      })),
    ),
  };
}
