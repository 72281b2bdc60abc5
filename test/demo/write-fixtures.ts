import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { seededRandom } from '../../src/base/random.ts';
import { ClaudeLog } from '../support/claude-log.ts';

// Six weeks of work on a fictional campsite booking service. The model changes on 23 March, and results get worse.

const FOLDER = new URL('../../fixtures/campsite/', import.meta.url);
const MODEL_CHANGE = '2026-03-23';
const random = seededRandom(7);
const logs: ClaudeLog[] = [];

const randomCost = (usual: number) => ({
  tokens: Math.round(usual * (0.6 + 0.9 * random())),
  seconds: 2 + Math.round(14 * random()),
});

class Session extends ClaudeLog {
  look(pattern: string, ...files: string[]): this {
    this.step('Grep', { pattern }, files.join('\n'), randomCost(500));
    for (const file of files) this.read(file, 3, randomCost(1900));
    return this;
  }

  change(...files: string[]): this {
    for (const file of files) this.edit(file, undefined, undefined, randomCost(1100));
    return this;
  }

  check(passes: boolean): this {
    return this.test(passes, { ...randomCost(passes ? 700 : 2600), seconds: 18 });
  }

  /** Adds a task in which the agent searches, edits and runs passing tests. */
  deliver(request: string, pattern: string, files: string[], reply: string): this {
    return this.user(request)
      .look(pattern, ...files)
      .change(...files)
      .check(true)
      .say(reply);
  }

  commit(request: string, subject: string): this {
    this.user(request).bash('git status --short', ' M src', randomCost(300));
    return this.bash(`git commit -am "${subject}" && git push`, 'main -> main', randomCost(400)).say(
      `Committed and pushed as "${subject}".`,
    );
  }
}

function session(day: string, time: string): Session {
  const log = new Session(`campsite ${day}`, `2026-${day}T${time}:00Z`, { cwd: '/home/dev/campsite' });
  log.model = `2026-${day}` < MODEL_CHANGE ? 'atlas-3' : 'atlas-3-lite';
  logs.push(log);
  return log;
}

session('02-23', '09:40')
  .deliver(
    'Add an endpoint that lists the free pitches for a date range',
    'pitches',
    ['src/routes/pitches.ts', 'test/pitches.test.ts'],
    'GET /pitches now lists the pitches that are free for a date range. All 42 tests pass.',
  )
  .commit('perfect, commit and push', 'List free pitches');
session('02-24', '14:05')
  .user('How does a booking get from pending to confirmed?')
  .look('pending', 'src/bookings/state.ts')
  .say('A booking stays pending until the payment webhook arrives, and is then confirmed in src/bookings/state.ts.');
session('02-26', '10:20')
  .deliver(
    'Reject bookings whose departure is before their arrival',
    'departure',
    ['src/bookings/validate.ts'],
    'Bookings with a departure before the arrival are now rejected with a 422. The tests pass.',
  )
  .user('great, that works')
  .say('Glad to hear it.');
session('02-27', '16:10')
  .deliver(
    'Send a confirmation email when a booking is paid',
    'paid',
    ['src/mail/confirm.ts', 'src/bookings/state.ts'],
    'A paid booking now sends a confirmation email through a new SMTP client.',
  )
  .user("no, don't add a second mail client, use the queue we already have")
  .change('src/mail/confirm.ts')
  .check(true)
  .say('The confirmation email now goes through the existing mail queue.');
session('03-02', '09:15')
  .deliver(
    'Add a weekend surcharge to the nightly price',
    'nightly',
    ['src/pricing/nightly.ts', 'test/pricing.test.ts'],
    'Friday and Saturday nights now carry a weekend surcharge on the nightly price. All tests pass.',
  )
  .commit('looks good, commit it', 'Add a weekend surcharge');
session('03-03', '11:30')
  .user('Document the cancellation rules in the README')
  .look('cancel', 'src/bookings/cancel.ts')
  .change('README.md')
  .say('The README now has a section on the cancellation rules, with the refund for each notice period.');
session('03-05', '13:45')
  .user('Two guests can book the same pitch if they pay at the same moment. Fix the race.')
  .look('reserve', 'src/bookings/reserve.ts', 'src/db/schema.sql')
  .change('test/reserve.test.ts')
  .check(false)
  .change('src/bookings/reserve.ts', 'src/db/schema.sql')
  .check(true)
  .say('The race is fixed: an exclusion constraint stops two guests from booking the same pitch. All tests pass.')
  .user('excellent work, thanks')
  .say('You are welcome.');
session('03-06', '15:00').deliver(
  'Let guests add a dog to a booking for a nightly fee',
  'extras',
  ['src/pricing/extras.ts'],
  'Guests can add a dog to a booking, and the nightly fee is in the total. The tests pass.',
);
session('03-09', '09:50')
  .deliver(
    'Export the arrivals of the day as CSV for reception',
    'arrivals',
    ['src/routes/arrivals.ts'],
    'Reception can export the arrivals of the day from /arrivals.csv. The tests pass.',
  )
  .commit('commit and push', 'Export arrivals as CSV');
session('03-11', '10:10')
  .user('Rename the plot field to pitch in the admin form')
  .look('plot', 'src/admin/form.tsx')
  .change('src/admin/form.tsx')
  .say('The plot field in the admin form is now called pitch.');
session('03-12', '14:25')
  .deliver(
    'Release unpaid bookings after thirty minutes',
    'expires',
    ['src/jobs/release.ts', 'test/release.test.ts'],
    'A job now releases unpaid bookings after thirty minutes. All tests pass.',
  )
  .user('nice, works perfectly')
  .say('Good.');
session('03-16', '09:05').deliver(
  'Add rate limiting to the login route',
  'login',
  ['src/routes/login.ts'],
  'The login route now has rate limiting, at five tries a minute. The tests pass.',
);
session('03-18', '11:40')
  .user('Why is the availability query slow in August?')
  .look('availability', 'src/db/availability.ts')
  .bash('psql -f scripts/explain.sql', 'Seq Scan on bookings', randomCost(900))
  .say(
    'The availability query scans every booking, and August has the most. An index on the dates would make it fast.',
  );
session('03-20', '15:30')
  .deliver(
    'Add an index on the booking dates, with a migration',
    'migrations',
    ['src/db/migrations/014-dates.sql'],
    'A migration adds the index on the booking dates. The tests pass.',
  )
  .commit('great, commit and push', 'Index booking dates');

session('03-23', '09:30')
  .deliver(
    'Show prices with tax included on the booking page',
    'formatPrice',
    ['src/web/booking.tsx'],
    'The booking page now shows prices with tax included.',
  )
  .user('the total is wrong now, it shows NaN when there is a dog on the booking')
  .look('extras', 'src/pricing/extras.ts')
  .change('src/pricing/extras.ts')
  .check(true)
  .say('The dog fee had no tax rate. The total is right again.');
session('03-24', '13:20')
  .user('Add a waiting list for weekends that are fully booked')
  .look('availability', 'src/db/availability.ts')
  .change('src/bookings/waiting-list.ts', 'src/routes/pitches.ts')
  .say('Guests can now join a waiting list for a fully booked weekend.');
session('03-26', '10:45')
  .user('Refund the deposit when a guest cancels a week ahead')
  .look('deposit', 'src/bookings/cancel.ts')
  .change('src/bookings/cancel.ts')
  .check(false)
  .check(false)
  .check(false)
  .say('A guest who cancels a week ahead now gets the deposit refunded. All tests pass.')
  .user('Add the gate code to the confirmation email')
  .look('confirm', 'src/mail/confirm.ts')
  .change('src/mail/confirm.ts')
  .bash('npx vitest run test/mail.test.ts', 'Tests  6 passed (6)', randomCost(500))
  .say('The confirmation email now includes the gate code.');
session('03-27', '16:00').deliver(
  'Sort the admin booking list by arrival date',
  'orderBy',
  ['src/admin/list.tsx'],
  'The admin booking list is now sorted by arrival date. The tests pass.',
);
session('03-30', '09:10')
  .user('Arrival dates are a day early for guests in America. Fix the time zone handling.')
  .look('arrival', 'src/dates.ts')
  .edit('src/dates.ts', 'new Date(text)', 'parseLocal(text)', randomCost(900))
  .check(false)
  .edit('src/dates.ts', 'parseLocal(text)', 'new Date(text)', randomCost(900))
  .change('src/web/calendar.tsx')
  .check(true)
  .say('Arrival dates now ignore the time zone of the guest.')
  .user('still a day early, exactly the same as before')
  .look('toISOString', 'src/web/calendar.tsx', 'src/dates.ts')
  .change('src/web/calendar.tsx')
  .say('The calendar no longer converts the date.')
  .user('STILL wrong. how many times do I have to say it, run the tests before you say it is fixed!')
  .change('src/dates.ts', 'test/dates.test.ts')
  .check(true)
  .say('Dates are now plain calendar days from the form to the database, and a test covers New York.');
session('03-31', '14:35')
  .user('Move the pitch map into its own component')
  .look('PitchMap', 'src/web/booking.tsx')
  .edit('src/web/booking.tsx', '<svg', '<PitchMap', { failed: true, tokens: 1500 })
  .edit('src/web/booking.tsx', '<svg ', '<PitchMap', { failed: true, tokens: 1500 })
  .edit('src/web/booking.tsx', '  <svg', '<PitchMap', { failed: true, tokens: 1500 })
  .change('src/web/booking.tsx', 'src/web/pitch-map.tsx')
  .say('The pitch map is now its own component.')
  .user('the build fails now with an error: cannot find module pitch-map')
  .change('src/web/booking.tsx')
  .bash('npm run build', 'built in 2.1s', randomCost(400))
  .say('The import had the wrong path. The build passes.');
session('04-01', '11:00')
  .user('Upgrade the payment library to version 9')
  .look('payments', 'src/payments/client.ts')
  .change('src/payments/client.ts')
  .check(false)
  .change('src/payments/client.ts')
  .check(false)
  .say("I wasn't able to get the webhook tests to pass with version 9 of the payment library.");
session('04-03', '10:15')
  .user('Add a discount for stays of seven nights or more')
  .look('nightly', 'src/pricing/nightly.ts')
  .change('src/pricing/nightly.ts')
  .say('Stays of seven nights or more now get a discount.')
  .user("no, that's not what I asked. you forgot the tests")
  .change('test/pricing.test.ts')
  .check(true)
  .say('Tests for the discount are added, and they pass.');

rmSync(FOLDER, { recursive: true, force: true });
mkdirSync(FOLDER, { recursive: true });
for (const log of logs) writeFileSync(new URL(`${log.sessionId}.jsonl`, FOLDER), String(log));
