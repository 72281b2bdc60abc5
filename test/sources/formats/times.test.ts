import { afterEach, expect, it, vi } from 'vitest';
import { timeOf } from '../../../src/sources/times.ts';

const TIME = Date.UTC(2026, 2, 1, 9, 0, 1);

afterEach(() => vi.unstubAllEnvs());

it.each([
  '2026-03-01T09:00:01Z',
  '2026-03-01t09:00:01.000499z',
  '2026-03-01 09:00:01,000',
  '2026-03-01 9:00:01',
  '2026-3-1 9:00:01 AM',
  '2026-03-01 09:00:01 UTC',
  '2026-03-01T14:30:01+05:30',
  '2026-03-01 04:00:01-05',
  '2026-03-01 1:00:01 PM GMT+4',
  '2026-03-01 10:00:01 +0100 CET',
  '2026-03-01T10:00:01+01:00[Europe/Paris]',
  TIME / 1000,
  TIME,
  TIME * 1000,
  `${TIME}000000`,
])('parses %s to the same instant, regardless of the local time zone', (value) => {
  vi.stubEnv('TZ', 'Asia/Tokyo');
  expect(timeOf(value)).toBe(TIME);
});

it.each([
  '20260301',
  202603010900,
  '20260301090001',
  '20260301090001000',
  12.5,
  -1,
  '03/02/2026',
  '2026-02-30T09:00:01Z',
  '2026-03-01 25:00:01',
  '2026-03-01 09:00:01 CST',
  '2026-03',
  '0001-01-01T00:00:00Z',
])('rejects %s as a timestamp', (value) => {
  expect(timeOf(value)).toBeNull();
});
