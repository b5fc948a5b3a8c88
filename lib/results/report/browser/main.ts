import type { GridData } from '../page/page-data.js';
import { readData } from './dom.js';
import { itemGrid } from './grid.js';

function offerThemes(toggle: HTMLElement): void {
  let isDark = matchMedia('(prefers-color-scheme: dark)').matches;
  const label = () => (toggle.textContent = isDark ? 'Light theme' : 'Dark theme');

  toggle.addEventListener('click', () => {
    isDark = !isDark;
    document.documentElement.dataset.theme = isDark ? 'dark' : 'light';
    label();
  });
  label();
  toggle.hidden = false;
}

const toggle = document.getElementById('theme');
if (toggle) offerThemes(toggle);

document.getElementById('items')?.append(...itemGrid(readData('grid-data') as GridData));
