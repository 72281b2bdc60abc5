import { asNumber } from '../base/json.ts';

/** Within this century, an epoch value is valid in only one unit, and a compact date such as 20260301090001 in none. */
const [EARLIEST_EPOCH_MS, LATEST_EPOCH_MS] = [Date.UTC(2000, 0), Date.UTC(2100, 0)];
const LATEST_DATE_MS = Date.UTC(9999, 0);
const DATE_TIME_REGEX =
  /^(\d{4})-(\d\d?)-(\d\d?)(?:[T ](\d\d?):([0-5]\d)(?::([0-5]\d)(?:[.,](\d+))?)?(?: ?([AP])M)?(.{0,50}))?$/i;
/** What `toISOString` writes, as most logs do. */
const ISO_UTC_TIME_REGEX = /^2\d{3}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/;
/** Go and Java write the zone's name after the offset. A name alone, such as CST, is ambiguous and is rejected. */
const UTC_OFFSET_REGEX = /^ ?(?:Z|UTC|GMT)?(?:([+-])([01]?\d)(?::?([0-5]\d))?(?: [A-Z]{3,5})?)?$/i;
const BRACKETED_ZONE_NAME_REGEX = /(?<=[Z\d])\[[\w/+-]+\]$/;

function parseEpoch(epoch: number): number | null {
  const inEachUnit = [epoch * 1e3, epoch, epoch / 1e3, epoch / 1e6];
  const time = inEachUnit.find((each) => each >= EARLIEST_EPOCH_MS && each < LATEST_EPOCH_MS);
  return time === undefined ? null : Math.round(time);
}

/** In minutes east of UTC. */
function parseUtcOffsetMinutes(zone: string): number | null {
  if (zone === 'Z') return 0;
  const [whole, sign, hours = 0, minutes = 0] =
    UTC_OFFSET_REGEX.exec(zone.replace(BRACKETED_ZONE_NAME_REGEX, '')) ?? [];
  return whole === undefined ? null : (sign === '-' ? -1 : 1) * (60 * Number(hours) + Number(minutes));
}

function parseIsoUtcTime(text: string): number | null {
  const time = Date.parse(text);
  // `Date.parse` takes 30 February and 24:00 as a later day.
  return new Date(time).getUTCDate() === Number(text.slice(8, 10)) ? time : null;
}

/** Avoids `Date.parse`, which guesses at non-ISO text and uses the machine's time zone. */
function parseDateTime(text: string): number | null {
  const found = DATE_TIME_REGEX.exec(text.trim());
  if (!found) return null;
  const [, year, month, day, hour = 0, minute = 0, second = 0, fraction = '', amPm, zone = ''] = found;
  const date = new Date(Date.UTC(Number(year), Number(month) - 1, Number(day)));
  const isDate = date.getUTCFullYear() === Number(year) && date.getUTCMonth() === Number(month) - 1;
  const offset = parseUtcOffsetMinutes(zone);
  if (!isDate || offset === null || Number(hour) > (amPm ? 12 : 23)) return null;
  const hours = amPm ? (Number(hour) % 12) + (amPm.toUpperCase() === 'P' ? 12 : 0) : Number(hour);
  const time = date.setUTCHours(
    hours,
    Number(minute) - offset,
    Number(second),
    Number(fraction.padEnd(3, '0').slice(0, 3)),
  );
  return time > 0 && time < LATEST_DATE_MS ? time : null;
}

/**
 * Parses a date that starts with the year, or an epoch in seconds, milliseconds, microseconds or nanoseconds. A time
 * with no zone is read as UTC, so that it means the same on every machine.
 */
export function timeOf(value: unknown): number | null {
  if (typeof value === 'string' && ISO_UTC_TIME_REGEX.test(value)) return parseIsoUtcTime(value);
  const epoch = asNumber(value);
  if (epoch !== null) return parseEpoch(epoch);
  return typeof value === 'string' ? parseDateTime(value) : null;
}
