import { FILTER_NAMES, type Filters } from '../analysis/window.ts';
import { compareNatural } from '../base/order.ts';
import type { ReportPartWithChoices } from '../render/page-data.ts';
import { button, type ElementChild, element, link, noteParagraph } from './dom.ts';
import { currentUrlState, linkWithList, reportStateOf, type UrlChanges, type UrlState } from './url-state.ts';

const FILTER_LABELS: Required<Filters> = { project: 'Project', agent: 'Agent', model: 'Model' };
const WINDOW_DAY_CHOICES = [7, 30, 90, 365];

/** On a phone the fields are hidden until asked for, so that the verdict is on the first screen. */
let isExpanded = false;

function linkWithChange(changes: UrlChanges): string {
  return linkWithList({ ...changes, page: '' });
}

function renderField(key: keyof UrlState, title: string, control: HTMLSelectElement | HTMLInputElement): HTMLElement {
  control.id = key;
  control.addEventListener('change', () => {
    // A date field also reports a year that is still being typed.
    if (control.checkValidity()) location.assign(linkWithChange({ [key]: control.value }));
  });
  return element('div', { class: 'field' }, element('label', { for: key }, title), control);
}

function renderWindowFields({ days, until }: ReportPartWithChoices['window']): ElementChild[] {
  const lengths = [...new Set([...WINDOW_DAY_CHOICES, days])].sort((a, b) => a - b);
  const options = lengths.map(
    (each) => new Option(`${each} ${each === 1 ? 'day' : 'days'}`, String(each), false, each === days),
  );
  return [
    renderField('days', 'Window', element('select', {}, options)),
    renderField(
      'until',
      'Up to',
      element('input', { type: 'date', value: until, min: '1000-01-01', max: '9999-12-31' }),
    ),
    currentUrlState().until !== undefined && link(linkWithChange({ until: '' }), 'Clear the date', { class: 'clear' }),
  ];
}

/** Offers the values that have work, given the other filters. A chosen one stays, so that it can be seen and cleared. */
function renderFilterField(name: keyof Filters, combinations: Filters[]): HTMLElement {
  const filters = currentUrlState();
  const matching = combinations.filter((each) =>
    FILTER_NAMES.every((other) => other === name || (filters[other] ?? each[other]) === each[other]),
  );
  const choices = [...new Set([filters, ...matching].flatMap((each) => each[name] ?? []))].sort(compareNatural);
  const options = choices.map((choice) => new Option(choice, choice, false, choice === filters[name]));
  return renderField(name, FILTER_LABELS[name], element('select', {}, new Option(`All ${name}s`, ''), options));
}

/** `window` is null where the dates cannot be changed, or do not apply. */
export function renderToolbar(
  { facts, combinations }: Pick<ReportPartWithChoices, 'facts' | 'combinations'>,
  window: ReportPartWithChoices['window'] | null,
): HTMLElement {
  const state = reportStateOf(currentUrlState());
  const chosen = FILTER_NAMES.flatMap((name) => (state[name] ? `${name} ${state[name]}` : []));
  const toggle = button('Filters', () => expand(!isExpanded), { class: 'expand', id: 'filters' });
  const expand = (value: boolean): void => {
    isExpanded = value;
    toggle.setAttribute('aria-expanded', String(value));
  };
  expand(isExpanded);
  return element(
    'div',
    { class: 'toolbar' },
    noteParagraph([...facts, ...chosen].join(' · ')),
    toggle,
    element(
      'div',
      { class: 'fields' },
      window && renderWindowFields(window),
      FILTER_NAMES.map((name) => renderFilterField(name, combinations)),
    ),
  );
}
