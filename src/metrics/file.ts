import { digest } from '../base/digest.ts';
import { UserError } from '../base/errors.ts';
import { asNumber, asObject, parseJson } from '../base/json.ts';
import { redactSecrets } from '../redaction/patterns.ts';
import { responseIdsOf, sessionResponseLists } from './billing.ts';
import { withRecomputedScores } from './rescore.ts';
import { metricsSchema, SCHEMA_VERSION, type SessionMetrics, type SessionSummary } from './schema.ts';
import { embedderFamily } from './scorer.ts';
import { rewriteSessionText } from './transcript-text.ts';

export class NewerFormatError extends UserError {
  readonly file: string | null;
  readonly version: number;

  constructor(file: string | null, version: number) {
    super(`metrics of format ${version}, written by a newer obs; upgrade to read them`);
    this.file = file;
    this.version = version;
  }
}

/** Yields indented JSON one task at a time. A single string for a long session would use several times the memory. */
export function* metricsJsonChunks(metrics: SessionMetrics): Generator<string> {
  const [opening, closing] = ['\n  "task_metrics": [', '\n  ]'];
  const [before, after] = JSON.stringify({ ...metrics, task_metrics: [] }, null, 2).split(`${opening}]`);
  yield before + opening;
  for (const [at, task] of metrics.task_metrics.entries()) {
    const taskJson = JSON.stringify({ task_metrics: [task] }, null, 2);
    yield (at > 0 ? ',' : '') + taskJson.slice(`{${opening}`.length, -`${closing}\n}`.length);
  }
  yield (metrics.task_metrics.length > 0 ? closing : ']') + after;
}

export function serialiseMetrics(metrics: SessionMetrics): Buffer {
  return Buffer.concat([...Array.from(metricsJsonChunks(metrics), (piece) => Buffer.from(piece)), Buffer.from('\n')]);
}

/** Redacts old metrics again: scoring version 5 knew fewer kinds of secret, and its files may outlive their logs. */
function withCurrentRedaction(metrics: SessionMetrics): SessionMetrics {
  return metrics.scorer.version > 5 ? metrics : rewriteSessionText(metrics, (text) => redactSecrets(text));
}

/** `isKnownValid` is for a file that was checked when it was indexed. The check takes longer than the parsing. */
export function parseMetrics(text: string, isKnownValid: boolean = false): SessionMetrics {
  const value = parseJson(text);
  if (value === undefined) throw new UserError('a metrics file that is not valid JSON');
  const version = asNumber(asObject(value).schema_version) ?? 0;
  if (version > SCHEMA_VERSION) throw new NewerFormatError(null, version);
  const parsed = isKnownValid
    ? { success: true as const, data: value as SessionMetrics }
    : metricsSchema.safeParse(value);
  // Recompute the scores from the stored facts, so that reports can trust them while the scorer is unchanged.
  if (parsed.success) return withRecomputedScores(withCurrentRedaction(parsed.data), parsed.data.scorer);
  const [issue] = parsed.error.issues;
  throw new UserError(`a damaged metrics file: ${issue?.path.join('.')}: ${issue?.message}`);
}

function sessionResponseIds(session: SessionSummary): string[] {
  return sessionResponseLists(session).flatMap(responseIdsOf);
}

/** The session's key, and then those that the whole session had before. */
export function sessionKeysOf({
  session_key,
  earlier_keys = [],
}: Pick<SessionSummary, 'session_key' | 'earlier_keys'>): string[] {
  return [session_key, ...earlier_keys.flatMap(({ key, response }) => (response === undefined ? key : []))];
}

/** The file name prefix shared by all versions of a session that have the same profile and embedder. */
export function metricsFilePrefix({ session_key, scorer }: Pick<SessionSummary, 'session_key' | 'scorer'>): string {
  const family = embedderFamily(scorer);
  const profile = scorer.profile === 'calibrated' ? [] : [scorer.profile];
  return [session_key, ...profile, ...(family === 'builtin' ? [] : [digest(family).slice(0, 8)])].join('.');
}

/**
 * The name depends on the content, so copying one folder over another never overwrites a session with a shorter
 * version.
 */
export function metricsFileName(session: SessionSummary): string {
  return `${metricsFilePrefix(session)}-${digest(sessionResponseIds(session).sort().join()).slice(0, 8)}.json`;
}

/** Tells apart the versions of a session, which share its key. It changes when the session grows. */
export function versionIdOf(session: SessionSummary): string {
  return metricsFileName(session).replace(/\.json$/, '');
}

/** Whether `whole` includes all the work in `part`, for example because the transcript has grown. */
export function containsAllWorkOf(whole: SessionSummary, part: SessionSummary): boolean {
  // A newer scoring version may extract different responses from the same records.
  const isSameLog =
    (whole.session_key === part.session_key && whole.source === part.source) ||
    whole.earlier_keys?.some(({ key }) => key === part.session_key) === true;
  const isRescored = isSameLog && whole.scorer.version > part.scorer.version;
  if (isRescored && whole.totals.records >= part.totals.records) return true;
  const ids = new Set(sessionResponseIds(whole));
  const partIds = sessionResponseIds(part);
  if (!partIds.every((id) => ids.has(id))) return false;
  return ids.size > partIds.length || whole.totals.records >= part.totals.records;
}
