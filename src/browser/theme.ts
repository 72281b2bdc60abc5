import { button } from './dom.ts';

const STORAGE_KEY = 'obs-theme';

/** A browser that blocks storage throws on any use of it. The choice then lasts until the page is reloaded. */
function withStorage<Result>(use: (storage: Storage) => Result): Result | null {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

/** The theme follows the system until the reader picks the other one. */
export function createThemeButton(): HTMLElement {
  const { dataset } = document.documentElement;
  const system = matchMedia('(prefers-color-scheme: dark)');
  const systemTheme = (): string => (system.matches ? 'dark' : 'light');
  const apply = (theme: string): void => {
    dataset.theme = theme;
    toggle.setAttribute('aria-pressed', String(theme === 'dark'));
    dispatchEvent(new Event('themechange'));
  };
  const switchTheme = (): void => {
    const theme = dataset.theme === 'dark' ? 'light' : 'dark';
    withStorage((storage) =>
      theme === systemTheme() ? storage.removeItem(STORAGE_KEY) : storage.setItem(STORAGE_KEY, theme),
    );
    apply(theme);
  };
  const toggle = button('Dark', switchTheme, { class: 'theme' });
  const restore = (): void => apply(withStorage((storage) => storage.getItem(STORAGE_KEY)) ?? systemTheme());
  system.addEventListener('change', restore);
  restore();
  return toggle;
}
