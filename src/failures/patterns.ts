import { localDate } from '../analysis/window.ts';
import { shortened } from '../base/excerpt.ts';
import { commonest, groupBy } from '../base/group.ts';
import { DAY } from '../base/time.ts';
import type { CommonLesson } from '../lessons/common-lessons.ts';
import { COMMON_PATTERNS, patternId } from '../lessons/grouping.ts';
import type { Instruction } from '../lessons/instruction.ts';
import type { Kind } from '../lessons/kinds.ts';
import { type Entry, type Placement, SEVERITIES, type Source, type Topic, type Work } from '../lessons/records.ts';
import type { History } from './history.ts';
import { taskOf, type Watch, watchOf } from './watch.ts';
import { bestWording } from './wording.ts';

/** The most pressing first. */
export const STATES = ['reopened', 'recurring', 'confirmed', 'candidate', 'watching', 'resolved', 'dismissed'] as const;
export type State = (typeof STATES)[number];

export type ShownEntry = Pick<
  Entry,
  | 'id'
  | 'source'
  | 'severity'
  | 'at'
  | 'text'
  | 'cause'
  | 'file'
  | 'line'
  | 'session_id'
  | 'project'
  | 'agent'
  | 'model'
>;

export interface Occurrence extends ShownEntry {
  /** The part of the text that teaches the lesson. */
  quote: string;
  /** Later entries of the same task, which do not count again. */
  repeats: ShownEntry[];
}

export interface Pattern {
  id: string;
  title: string;
  kind: Kind | null;
  state: State;
  /** Tasks with an occurrence. */
  count: number;
  sessions: number;
  sources: Source[];
  severity: Entry['severity'];
  projects: string[];
  last_seen: string | null;
  occurrences: Occurrence[];
  watch: Watch | null;
}

/** A pattern with all that a rule is drafted from. */
export interface Grounded {
  pattern: Pattern;
  entries: Entry[];
  instructions: Instruction[];
  lesson: CommonLesson | undefined;
  topic: Topic | undefined;
  /** It was seen in two sessions, or the user has taken it up. */
  isListed: boolean;
  /** The pattern as it stands among only some of its entries. */
  among(entries: Entry[]): Grounded;
}

export interface Thresholds {
  recurring_count: number;
  recurring_days: number;
  watch_days: number;
}

export interface Evidence {
  /** Oldest first. */
  entries: Entry[];
  history: History;
  /** Needed only for a pattern that has a fix. */
  work(): Work[];
  now: number;
  /** The entries that a report is about. A watch looks at all, so that no filter makes a fix look good. */
  covers(entry: Entry): boolean;
}

const TITLE_LENGTH = 90;

export function shownEntry(entry: Entry): ShownEntry {
  const { id, source, severity, at, text, cause, file, line, session_id, project, agent, model } = entry;
  return { id, source, severity, at, text, cause, file, line, session_id, project, agent, model };
}

/** Ratings, reflections and vents with no session count as one session a day. */
function sessionOf({ session_key, session_id, at }: Entry): string {
  return session_id === null ? localDate(Date.parse(at)) : `${session_key} ${session_id}`;
}

function recurs(firsts: Entry[], { recurring_count, recurring_days }: Thresholds): boolean {
  const times = firsts.map(({ at }) => Date.parse(at));
  const sessions = firsts.map(sessionOf);
  // The latest place at which the session differs from the one before.
  let lastChange = 0;
  for (let end = 1, start = 0; end < firsts.length; end++) {
    if (sessions[end] !== sessions[end - 1]) lastChange = end;
    while ((times[end] as number) - (times[start] as number) > recurring_days * DAY) start++;
    if (end - start + 1 >= recurring_count && lastChange > start) return true;
  }
  return false;
}

/** Of the newest fix for each set of projects, the one that is doing worst. */
function decisiveWatch(id: string, entries: Entry[], evidence: Evidence, { watch_days }: Thresholds): Watch | null {
  const fixes = evidence.history.fixes(id).toSorted((a, b) => a.since.localeCompare(b.since));
  const watches = [...groupBy(fixes, ({ projects }) => String(projects)).values()]
    .flatMap((own) => own.slice(-1))
    .filter((fix) => !fixes.some((other) => other.projects === null && other.since > fix.since))
    .map((fix) => watchOf(fix, entries, evidence.work(), evidence.now, watch_days));
  return watches.sort((a, b) => STATES.indexOf(a.state) - STATES.indexOf(b.state))[0] ?? null;
}

/** What no filter changes. */
interface Whole {
  id: string;
  all: Entry[];
  watch: Watch | null;
}

/** A report on some projects does not name or quote a fix's other projects. */
function watchSeenFrom(watch: Watch, projects: string[]): Watch {
  const own = watch.fix.projects?.filter((name) => projects.includes(name)) ?? null;
  return {
    ...watch,
    fix: { ...watch.fix, projects: own, ...(own?.length === 0 && { cause: null, rule: null, file: null }) },
  };
}

function grounded(whole: Whole, entries: Entry[], history: History, thresholds: Thresholds): Grounded {
  const { id, all, watch } = whole;
  const placementOf = (entry: Entry): Placement | undefined =>
    entry.placements.find(({ pattern }) => history.current(pattern) === id);
  const instructions = entries.flatMap((entry) => {
    const sentence = placementOf(entry)?.sentence;
    return entry.teachings.flatMap((each) => ((sentence ?? each.sentence) === each.sentence && each.instruction) || []);
  });
  const tasks = [...groupBy(entries, taskOf).values()] as [Entry, ...Entry[]][];
  const firsts = tasks.map(([first]) => first);
  const sessions = new Set(firsts.map(sessionOf)).size;
  const [lesson, naming, verdict] = [COMMON_PATTERNS.get(id), history.naming(id), history.verdict(id)];
  const topics = all.flatMap(({ topic }) => topic ?? []);
  const topic = topics.find(({ key }) => patternId(key) === id);
  const title =
    naming?.title ??
    lesson?.title ??
    topic?.title ??
    bestWording(instructions)?.text ??
    (entries[0] ?? all[0])?.text ??
    '';
  const counted = recurs(firsts, thresholds) ? 'recurring' : 'candidate';
  const projects = [...new Set(entries.flatMap(({ project }) => project ?? []))].sort();
  const pattern: Pattern = {
    id,
    title: shortened(title, TITLE_LENGTH),
    kind: lesson?.kind ?? commonest(entries.map(({ review }) => review?.kind ?? null)),
    state: verdict === 'dismissed' ? verdict : (watch?.state ?? verdict ?? counted),
    count: tasks.length,
    sessions,
    sources: [...new Set(entries.map(({ source }) => source))],
    severity: SEVERITIES.findLast((level) => entries.some(({ severity }) => severity === level)) ?? 'low',
    projects,
    last_seen: entries.at(-1)?.at ?? null,
    occurrences: tasks.map(([first, ...rest]) => ({
      ...shownEntry(first),
      quote: placementOf(first)?.sentence || first.text,
      repeats: rest.map(shownEntry),
    })),
    watch: watch && entries.length < all.length ? watchSeenFrom(watch, projects) : watch,
  };
  const isTakenUp = verdict !== null || watch !== null || naming?.by === 'person';
  const isListed = sessions > 1 || (isTakenUp && entries.length > 0);
  const among = (some: Entry[]): Grounded => grounded(whole, some, history, thresholds);
  return { pattern, entries, instructions, lesson, topic, isListed, among };
}

/** What people said comes before what the trace shows, since it is what they care about. */
function byUrgency({ pattern: a, topic: aTopic }: Grounded, { pattern: b, topic: bTopic }: Grounded): number {
  return (
    STATES.indexOf(a.state) - STATES.indexOf(b.state) ||
    Number(aTopic?.antipattern !== undefined) - Number(bTopic?.antipattern !== undefined) ||
    b.count - a.count ||
    (b.last_seen ?? '').localeCompare(a.last_seen ?? '') ||
    a.id.localeCompare(b.id)
  );
}

/** Every pattern with an entry, listed or not. */
export function patternsOf(evidence: Evidence, thresholds: Thresholds): Grounded[] {
  const memberships = evidence.entries.flatMap((entry) => {
    const ids = new Set(entry.placements.map(({ pattern }) => evidence.history.current(pattern)));
    return [...ids].map((id) => ({ id, entry }));
  });
  return [...groupBy(memberships, ({ id }) => id)]
    .map(([id, members]) => {
      const all = members.map(({ entry }) => entry);
      const whole = { id, all, watch: decisiveWatch(id, all, evidence, thresholds) };
      return grounded(whole, all.filter(evidence.covers), evidence.history, thresholds);
    })
    .sort(byUrgency);
}

/** Those that are still listed once only the covered entries count. */
export function listedAmong(patterns: Grounded[], covers: Evidence['covers']): Grounded[] {
  return patterns
    .flatMap((each) => {
      const entries = each.entries.filter(covers);
      return entries.length > 0 ? each.among(entries) : [];
    })
    .filter(({ isListed }) => isListed)
    .sort(byUrgency);
}
