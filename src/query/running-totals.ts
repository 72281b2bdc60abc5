import { digest } from '../base/digest.ts';
import { groupBy } from '../base/group.ts';
import { total } from '../base/numbers.ts';
import { withFields } from '../base/with-fields.ts';
import type { BilledResponse, SessionSummary } from '../metrics/schema.ts';

type TokenCounts = [number, number, number, number];

/** The thread's token total at the end of one of its turns. */
interface RunningTokenTotal {
  session: SessionSummary;
  responseId: string;
  figures: TokenCounts;
}

const NO_TOKENS: TokenCounts = [0, 0, 0, 0];

/** The Codex stream reader adds overhead responses only if the counts are running totals of a thread with an id. */
function hasRunningTotals({ format, overhead_responses }: SessionSummary): boolean {
  return format === 'codex-stream' && overhead_responses.length > 0;
}

function addOrSubtractTokens(figures: TokenCounts, other: (number | null)[], sign: 1 | -1): TokenCounts {
  return figures.map((figure, at) => figure + sign * (other[at] ?? 0)) as TokenCounts;
}

function computeRunningTotals(session: SessionSummary): RunningTokenTotal[] {
  let figures = NO_TOKENS;
  return session.task_metrics
    .flatMap((task) => [...task.responses])
    .flatMap(({ id, tokens }) => {
      if (tokens === null) return [];
      figures = addOrSubtractTokens(figures, tokens, 1);
      return [{ session, responseId: id, figures }];
    });
}

/**
 * Replaces a stream's billed tokens. Its ids come from its content, so a run that began like another needs `salt` for
 * new ids.
 */
function withBilledTokens(
  session: SessionSummary,
  bills: Map<string, TokenCounts>,
  salt: string | null,
): SessionSummary {
  const renamed = (id: string): string => (salt === null ? id : digest(id, salt));
  const task_metrics = session.task_metrics.map((task) =>
    withFields(task, {
      id: renamed(task.id),
      responses: Array.from(task.responses, (response): BilledResponse => {
        const tokens = bills.get(response.id);
        return tokens ? { ...response, id: renamed(response.id), tokens } : response;
      }),
    }),
  );
  const [input, cache_write, cache_read, output] = [...bills.values()].reduce(
    (sum, bill) => addOrSubtractTokens(sum, bill, 1),
    NO_TOKENS,
  );
  const totals = withFields(session.totals, { tokens: { input, cache_write, cache_read, output } });
  return withFields(session, { totals, task_metrics });
}

function rebillThread(streams: SessionSummary[]): [SessionSummary, SessionSummary][] {
  // Streams have no timestamps, so sort by the running total, which only grows.
  const readings = streams.flatMap(computeRunningTotals).sort((a, b) => total(a.figures) - total(b.figures));
  const turns = readings.map((reading, at) => ({
    ...reading,
    bill: addOrSubtractTokens(reading.figures, readings[at - 1]?.figures ?? NO_TOKENS, -1),
  }));
  // If any count decreases, the counts are not running totals: each run counted from zero.
  if (turns.some(({ bill }) => bill.some((figure) => figure < 0))) return [];
  const seenTasks = new Set<string | undefined>();
  return [...groupBy(turns, ({ session }) => session)].map(([session, sessionTurns]) => {
    const firstTask = session.task_metrics[0]?.id;
    const salt = seenTasks.has(firstTask) ? String(sessionTurns.at(-1)?.figures) : null;
    seenTasks.add(firstTask);
    return [
      session,
      withBilledTokens(session, new Map(sessionTurns.map(({ responseId, bill }) => [responseId, bill])), salt),
    ];
  });
}

/**
 * The stream of a resumed Codex thread includes the tokens of earlier runs. Maps each stream of such a thread to a copy
 * that is billed only for the tokens that the other streams in `sessions` do not cover.
 */
export function rebillResumedStreams(sessions: SessionSummary[]): Map<SessionSummary, SessionSummary> {
  const threads = groupBy(sessions.filter(hasRunningTotals), ({ session_id }) => session_id);
  return new Map([...threads.values()].filter((streams) => streams.length > 1).flatMap(rebillThread));
}
