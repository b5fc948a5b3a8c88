import { attempt, uniq } from 'es-toolkit';
import type { Observation } from '../../../domain/row.js';
import type { WatchedComponent } from '../../../domain/setup.js';

function hasRun({ hook, isTraced, name: own }: WatchedComponent, hooksRun: string[]): boolean {
  if (isTraced) return hooksRun.includes(own);

  return hooksRun.some((name) => {
    const [event, subject] = name.split(/:(.*)/);
    if (!hook || event !== hook.event) return false;
    if (subject === undefined || ['', '*'].includes(hook.matcher)) return true;
    return attempt(() => new RegExp(`^(${hook.matcher})$`).test(subject))[1] ?? false;
  });
}

/** Looks for each component's marks in the texts that a model is sent. */
export class ComponentWatch {
  private readonly waiting: Set<string>;
  private readonly found = new Set<string>();
  /** Each request repeats the one before it, and only what is new needs reading. */
  private readonly read = new Set<string>();

  constructor(private components: WatchedComponent[]) {
    this.waiting = new Set(components.flatMap(({ marks, change = [] }) => [...marks, ...change]));
  }

  /** Adds the marks of a server, which are known only once it runs. */
  addMarks(name: string, marks: string[]): void {
    this.components = this.components.map((each) => (each.name === name ? { ...each, marks } : each));
    for (const mark of marks) this.waiting.add(mark);
  }

  see(texts: string[]): void {
    if (this.waiting.size === 0) return;

    const fresh = texts.filter((text) => !this.read.has(text));
    const joined = fresh.join('\n');
    for (const text of fresh) this.read.add(text);

    for (const mark of [...this.waiting].filter((each) => joined.includes(each))) {
      this.waiting.delete(mark);
      this.found.add(mark);
    }
  }

  /** `hooksRun` is null for an agent that does not say which hooks ran. `traced` have noted their own runs. */
  fields(
    hooksRun: string[] | null,
    traced: string[] = [],
  ): Pick<Observation, 'components_seen' | 'change_seen'> {
    const holds = (marks: string[]) => marks.some((mark) => this.found.has(mark));
    const isSeen = (each: WatchedComponent) =>
      holds([...each.marks, ...(each.change ?? [])]) ||
      hasRun(each, each.isTraced ? traced : (hooksRun ?? []));

    /** Null for a change that may leave no trace, as a permission does. */
    const isChangeSeen = (each: WatchedComponent, change: string[]): boolean | null => {
      const areRunsKnown = hooksRun !== null || each.isTraced;
      if (each.hook && areRunsKnown) return isSeen(each);
      if (change.length > 0 && each.kind !== 'settings') return holds(change);
      if (isSeen(each)) return true;

      const wouldShow = each.marks.length > 0 && each.kind !== 'settings' && each.kind !== 'hook';
      return wouldShow ? false : null;
    };
    const changes = this.components.flatMap((each) => (each.change ? [isChangeSeen(each, each.change)] : []));
    const isKnown = changes.length > 0 && !changes.includes(null);

    return {
      components_seen: uniq(this.components.filter(isSeen).map(({ name }) => name)),
      change_seen: changes.includes(true) || (isKnown ? false : null),
    };
  }
}
