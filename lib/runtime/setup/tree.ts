import { readFile, readlink } from 'node:fs/promises';
import { posix } from 'node:path';
import { memoize } from 'es-toolkit';
import { execa } from 'execa';
import picomatch from 'picomatch';
import { groupBy } from '../../base/lists.js';
import { isWithin } from '../../base/paths.js';
import { HOME } from '../../domain/setup.js';
import { LINK_MODE, textFile, type SubjectFile } from '../sandbox/subject-files.js';
import type { Edits } from './component.js';

const MOST_LINKS = 40;

/** Where a path leads, and the links on the way. */
export interface Resolved {
  path: string;
  links: string[];
}

const matcherOf = memoize((globs: string[]) => picomatch(globs, { dot: true }), {
  getCacheKey: (globs) => globs.join('\0'),
});

/** A glob for the home matches only there, and any other glob only in the repository. */
export function matches(path: string, globs: string[]): boolean {
  const own = globs.filter((glob) => glob.startsWith(HOME) === path.startsWith(HOME));
  return own.length > 0 && matcherOf(own)(path);
}

async function readBlobs(repository: string, hashes: string[]): Promise<Buffer[]> {
  const { stdout } = await execa('git', ['cat-file', '--batch'], {
    cwd: repository,
    // A git hook sets this to its own repository, in which another's blobs are missing.
    env: { GIT_DIR: undefined },
    input: `${hashes.join('\n')}\n`,
    maxBuffer: Infinity,
    encoding: 'buffer',
    stripFinalNewline: false,
  });
  const output = Buffer.from(stdout);
  let offset = 0;

  return hashes.map(() => {
    const start = output.indexOf('\n', offset) + 1;
    const size = /\d+(?=\n$)/.exec(output.toString('latin1', offset, start))?.[0];
    offset = size === undefined ? start : start + Number(size) + 1;
    return output.subarray(start, start + Number(size ?? 0));
  });
}

/** The files that a set-up is read from: a repository's, and under `~/` some of the user's home. */
export class SetupTree {
  readonly files: ReadonlyMap<string, SubjectFile>;
  private readonly targets = new Map<string, string>();

  private constructor(
    files: SubjectFile[],
    /** Shared with the trees that are made from this one. */
    private readonly contents: Map<SubjectFile, Buffer>,
  ) {
    this.files = new Map(files.map((file) => [file.path, file]));
  }

  static async of(files: SubjectFile[], contents = new Map<SubjectFile, Buffer>()): Promise<SetupTree> {
    const tree = new SetupTree(files, contents);
    const links = files.filter(({ mode }) => mode === LINK_MODE).map(({ path }) => path);

    await tree.load(links);
    for (const link of links) tree.targets.set(link, await tree.text(link));
    return tree;
  }

  edited(edits: Edits): Promise<SetupTree> {
    const files = [...this.files.values()].flatMap((file) => {
      const text = edits.get(file.path);
      if (text === undefined) return file;
      return text === null ? [] : textFile(file.path, text, file.mode);
    });
    return SetupTree.of(files, this.contents);
  }

  with(files: SubjectFile[]): Promise<SetupTree> {
    return SetupTree.of([...this.files.values(), ...files], this.contents);
  }

  /** Reads many files at once, which takes one start of git and not one for each. */
  async load(paths: string[]): Promise<void> {
    const files = paths
      .flatMap((path) => this.files.get(path) ?? [])
      .filter((file) => !this.contents.has(file));
    const blobs = files.flatMap((file) => ('repository' in file.from ? { file, ...file.from } : []));

    for (const [repository, own] of groupBy(blobs, (blob) => blob.repository)) {
      const read = await readBlobs(
        repository,
        own.map(({ file }) => file.hash),
      );
      own.forEach(({ file }, index) => this.contents.set(file, read[index] ?? Buffer.alloc(0)));
    }
    for (const file of files) {
      const { from, mode } = file;
      if ('text' in from && from.text !== undefined) this.contents.set(file, Buffer.from(from.text));
      if ('file' in from)
        this.contents.set(
          file,
          await (mode === LINK_MODE ? readlink(from.file, 'buffer') : readFile(from.file)),
        );
    }
  }

  /** The content of a file, or the target of a link. Empty when there is neither. */
  async bytes(path: string): Promise<Buffer> {
    await this.load([path]);
    const file = this.files.get(path);
    return (file && this.contents.get(file)) ?? Buffer.alloc(0);
  }

  async text(path: string): Promise<string> {
    return new TextDecoder().decode(await this.bytes(path));
  }

  /** Follows every link in a path, which need not exist. Null when it leaves the tree, or never ends. */
  resolve(path: string, links: string[] = []): Resolved | null {
    const parts = posix.normalize(path).replace(/\/$/, '').split('/');
    if (parts[0] === '..' || parts[0] === '' || links.length > MOST_LINKS) return null;

    for (let length = 1; length <= parts.length; length++) {
      const link = parts.slice(0, length).join('/');
      const target = this.targets.get(link);
      if (target === undefined) continue;
      if (posix.isAbsolute(target)) return null;
      return this.resolve(posix.join(posix.dirname(link), target, ...parts.slice(length)), [...links, link]);
    }
    return { path: parts.join('/'), links };
  }

  /** Null unless the path leads to a file. */
  find(path: string): Resolved | null {
    const resolved = this.resolve(path);
    return resolved && this.files.has(resolved.path) ? resolved : null;
  }

  /** The files at or below a path, by the names that a program would open them by. */
  visible(path: string, entered: string[] = []): Map<string, Resolved> {
    const start = this.resolve(path);
    const found = new Map<string, Resolved>();
    if (!start || entered.includes(start.path)) return found;
    if (this.files.has(start.path)) return found.set(path, start);

    const below = [...this.files.keys()].filter((file) => start.path === '.' || isWithin(file, start.path));
    for (const file of below) {
      for (const [name, { path: real, links }] of this.visible(file, [...entered, start.path])) {
        const rest = posix.relative(start.path, name);
        found.set(posix.join(path, rest), { path: real, links: [...start.links, ...links] });
      }
    }
    return found;
  }
}

/** A file and the links that lead to it. */
export function pathsOf(...found: Resolved[]): string[] {
  return [...new Set(found.flatMap(({ path, links }) => [path, ...links]))];
}
