import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { rewordHarmlessNegations, startsWithHarmlessPhrase } from '../../src/signals/harmless-negations.ts';
import { isPushback } from '../../src/signals/signal.ts';
import { toJsonLines } from '../support/claude-log.ts';
import { Sandbox } from '../support/sandbox.ts';
import { goodSession, metricsOf } from '../support/scoring.ts';

const CASE_FILE = fileURLToPath(new URL('../cases/reports/no-problem/messages.jsonl', import.meta.url));
const CASE_LINES = readFileSync(CASE_FILE, 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

const HARMLESS = [
  'no problem go on with the export',
  'No problem, do the same for the fines page',
  'No problem, but please add tests too',
  "Don't worry about the lint warnings, they were there before",
  'not your fault, the VPN was down. try again',
  'Never mind, my mistake',
  "There's no hurry on this, but add a CSV export when you can",
  "I don't mind either way",
  'I have no objection to that',
  'Not bad! Now add the footer',
  "can't complain, ship it",
  "It doesn't crash anymore",
  'no errors, all green. commit',
  'No, nothing else for today',
  "No, that's fine. Add the fines page",
  'No gripes, carry on',
  'No hay problema, sigue con la exportación',
  'Não faço ideia, escolhe você',
  'nao tem problema, continua',
  "Ce n'est pas grave, passe à la suite",
  'Keine Ahnung, nimm das Einfachere',
  "Non c'è fretta, poi aggiungi i filtri",
  'Geen probleem, ga verder',
  'Ничего страшного, продолжай',
  'Nie ma pośpiechu, dodaj potem eksport',
  'Sorun değil, devam et',
  '没关系，继续吧',
  '现在没有报错了',
  'どちらでも構いません',
  '문제 없어요, 계속해 주세요',
];

const COMPLAINTS = [
  'No problem with the tests, but the page still crashes',
  'No problem with the import. The export crashes',
  'no idea why you deleted that',
  "never mind, I'll do it myself",
  "you have no idea what you're doing",
  'no need to rewrite everything, revert that',
  'Not bad, but you forgot the tests',
  "Not bad. I don't like the new layout though",
  'No errors, the page is just white',
  'No issues are listed on the board',
  'no problem? the build is red',
  'No thanks, I asked for a table',
  "that's not the problem, look at the query",
  'No hay problema, sigue con el mismo error',
  'Deixa pra lá, eu mesmo faço',
  'Pas de souci pour le style, mais tu as oublié les tests',
  'Keine Ahnung, warum du das gelöscht hast',
  'Ошибок нет, но ничего не работает',
  '没有报错，但是页面还是空白',
  'そういう問題じゃない',
];

async function evaluate(path: string) {
  return JSON.parse((await new Sandbox().obs(['signals', 'eval', path, '--json'])).stdout).pushback;
}

async function tasksAfter(text: string) {
  const log = goodSession('one').user(text).edit('src/fines.ts').test(true).say('Done.');
  return (await metricsOf(log)).task_metrics;
}

describe('obs signals eval', () => {
  it('finds pushback in only the two corrections among ten messages that start with a negation', async () => {
    expect(await evaluate(CASE_FILE)).toMatchObject({ labelled: 2, predicted: 2, f1: 1 });
  });

  it('tells harmless negations from complaints in other wordings and languages', async () => {
    const lines = [...HARMLESS, ...COMPLAINTS].map((text) => ({
      text,
      previous_reply: 'I changed the loans code.',
      signal: HARMLESS.includes(text) ? 'directive' : 'correction',
    }));
    const path = new Sandbox().write('messages.jsonl', toJsonLines(lines));
    expect(await evaluate(path)).toMatchObject({ predicted: COMPLAINTS.length, f1: 1 });
  });
});

describe('in a session', () => {
  it.each([
    ...CASE_LINES.map(({ text, signal }) => [text, Number(isPushback(signal))]),
    ...HARMLESS.map((text) => [text, 0]),
    ...COMPLAINTS.map((text) => [text, 1]),
  ])('%j is %i pushback', async (text, count) => {
    expect((await tasksAfter(text))[0].pushback_count).toBe(count);
  });

  it.each([
    ['No worries. Add the fines page next', 2],
    ['No objections, go ahead', 1],
    ['Never mind, I found it', 1],
  ])('%j leaves %i tasks', async (text, count) => {
    expect(await tasksAfter(text)).toHaveLength(count);
  });

  it('stores the message as it was typed', async () => {
    expect((await tasksAfter('No problem, go on'))[0].user_signals[0].text).toBe('No problem, go on');
  });
});

describe('rewording', () => {
  it('changes only the typed phrase', () => {
    const paste = '\r\n```\r\nno problem, I told you\r\n```';
    expect(rewordHarmlessNegations(`Ótimo, NÃO TEM PRESSA.${paste}`, '')).toBe(`Ótimo, ok.${paste}`);
  });

  it('takes a lone "no" for harmless only after a question that invites it', () => {
    expect(rewordHarmlessNegations('No.', 'Done. Is there anything else?')).toBe('ok.');
    expect(rewordHarmlessNegations('No.', 'Done. Does it work now?')).toBe('No.');
  });

  it('tells a phrase that only looks like an order from an order', () => {
    const texts = ["don't sweat it", '别担心，继续', "don't use npm", 'always check that there are no issues'];
    expect(texts.map(startsWithHarmlessPhrase)).toEqual([true, true, false, false]);
  });
});
