import { FILTER_NAMES, type Filters } from '../analysis/window.ts';
import { compareNatural } from '../base/order.ts';
import type { InitialData } from '../render/page-data.ts';
import { offeredFilters } from '../render/part-names.ts';
import { button, element } from './dom.ts';
import { hashLinkWith } from './url-state.ts';

const FILTER_LABELS: Required<Filters> = { project: 'Project', agent: 'Agent', model: 'Model' };
const WINDOW_DAY_CHOICES = [7, 30, 90, 365];

export interface Toolbar {
  node: HTMLElement;
  show(filters: Filters): void;
}

function renderLabelledSelect(title: string, control: HTMLSelectElement): HTMLElement {
  control.id = title.toLowerCase();
  return element('div', { class: 'field' }, element('label', { for: control.id }, title), control);
}

function renderWindowSelect(days: number): HTMLElement {
  const lengths = [...new Set([...WINDOW_DAY_CHOICES, days])].sort((a, b) => a - b);
  const select = element(
    'select',
    {},
    lengths.map((each) => new Option(`${each} days`, String(each), false, each === days)),
  );
  select.addEventListener('change', () => {
    const query = new URLSearchParams(location.search);
    query.set('days', select.value);
    location.assign(`?${query}`);
  });
  return renderLabelledSelect('Window', select);
}

function createThemeButton(): HTMLElement {
  const { dataset } = document.documentElement;
  const system = matchMedia('(prefers-color-scheme: dark)');
  const apply = (isDark: boolean): void => {
    dataset.theme = isDark ? 'dark' : 'light';
    toggle.setAttribute('aria-pressed', String(isDark));
    dispatchEvent(new Event('themechange'));
  };
  const toggle = button('Dark', () => apply(dataset.theme !== 'dark'), { class: 'theme' });
  system.addEventListener('change', () => apply(system.matches));
  apply(system.matches);
  return toggle;
}

export function createToolbar({ combinations, live }: InitialData): Toolbar {
  const offered = offeredFilters(combinations);
  const selects = FILTER_NAMES.map((name) => {
    const select = element('select');
    select.disabled = !offered.includes(name);
    select.addEventListener('change', () => location.assign(hashLinkWith({ [name]: select.value })));
    return { name, select };
  });
  const show = (filters: Filters): void => {
    for (const { name, select } of selects) {
      // Offer only values that match at least one session, given the other filters.
      const matching = combinations.filter((each) =>
        FILTER_NAMES.every((other) => other === name || (filters[other] ?? each[other]) === each[other]),
      );
      const choices = [...new Set(matching.flatMap((each) => each[name] ?? []))].sort(compareNatural);
      const options = select.disabled
        ? [new Option(choices[0] ?? 'None', '')]
        : [
            new Option(`All ${name}s`, ''),
            ...choices.map((choice) => new Option(choice, choice, false, choice === filters[name])),
          ];
      select.replaceChildren(...options);
    }
  };
  const fields =
    combinations.length > 0 ? selects.map(({ name, select }) => renderLabelledSelect(FILTER_LABELS[name], select)) : [];
  return {
    node: element('div', { class: 'toolbar' }, live && renderWindowSelect(live.days), fields, createThemeButton()),
    show,
  };
}
