import { counted } from '../../base/wording.js';
import type { SetupChange } from '../../domain/setup.js';
import { TAG } from '../analysis/cell-tags.js';
import type { SetupReach } from '../analysis/setup-reach.js';
import { componentName } from './ablation-section.js';
import type { Section } from './document.js';

export function describeChange(change: SetupChange): string {
  return `${componentName(change.name, change.detail)}: ${change.kind}, ${change.how}`;
}

export function changesSection({ changes, change_seen: counts }: SetupReach): Section {
  return {
    title: 'What changed',
    list: [
      ...changes.map((change) => `${describeChange(change)}.`),
      ...counts.map(({ group, seen, of }) => ({
        text: `In ${group}, the model saw its version of what changed in ${seen} of ${counted(of, 'cell')}.`,
        cells: { group, tag: seen > 0 ? TAG.sawChange : undefined },
      })),
    ],
  };
}

export function neverLoadedSection({ never_loaded: components }: SetupReach): Section {
  return {
    title: 'Never loaded',
    list: components.map(({ name, detail, kind }) => `${componentName(name, detail)}: ${kind}.`),
    notes: ["These were not run, since this run's agents do not load them. Another agent may."],
  };
}
