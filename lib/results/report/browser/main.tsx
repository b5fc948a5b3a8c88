import { render } from 'preact';
import { App } from './app.js';
import { SHOWN } from './route.js';
import type { Source } from './source.js';
import { applyTheme } from './theme.js';

function embedded(path: string): unknown {
  const text = document.getElementById(path)?.textContent;
  return text ? JSON.parse(text) : undefined;
}

function start(root: HTMLElement): void {
  const source: Source = { home: root.dataset.home, embedded };
  const show = () => render(<App source={source} address={location.hash} />, root);

  addEventListener('hashchange', () => {
    const isNew = history.state === null;
    show();
    if (!isNew) return;

    history.replaceState(SHOWN, '');
    scrollTo(0, 0);
    if (document.activeElement === document.body) root.querySelector('main')?.focus({ preventScroll: true });
  });

  applyTheme();
  history.replaceState(SHOWN, '');
  root.replaceChildren();
  show();
}

const root = document.getElementById('app');
if (root) start(root);
