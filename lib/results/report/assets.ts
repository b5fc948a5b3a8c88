import { readFileSync } from 'node:fs';
import { packagePath } from '../../base/package-paths.js';
import { Markup } from './markup.js';

/** A file that the build makes from `lib/results/report/browser`. */
export function asset(name: 'main.js' | 'page.css' | 'charts.css'): Markup {
  return new Markup(readFileSync(packagePath('dist', 'browser', name), 'utf8'));
}
