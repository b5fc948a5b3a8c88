import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import picomatch from 'picomatch';
import { InputError, messageOf } from '../../base/input-error.js';
import { objectOf, type JsonObject } from '../../base/json.js';
import type { SubjectFile } from '../sandbox/subject-files.js';

/** The files of one snapshot, for working out what it needs. */
export class ProjectFiles {
  private readonly byPath: Map<string, SubjectFile>;

  /** `folder` holds them on the host. */
  constructor(
    readonly folder: string,
    readonly list: readonly SubjectFile[],
  ) {
    this.byPath = new Map(list.map((file) => [file.path, file]));
  }

  has(path: string): boolean {
    return this.byPath.has(path);
  }

  file(path: string): SubjectFile | undefined {
    return this.byPath.get(path);
  }

  /** The paths that match any of the globs. One that begins with `!` takes paths away. */
  matching(...globs: string[]): string[] {
    const ignore = globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1));
    const wanted = globs.filter((glob) => !glob.startsWith('!'));
    const matches = picomatch(wanted, { dot: true, ignore });
    return wanted.length === 0 ? [] : [...this.byPath.keys()].filter((path) => matches(path)).sort();
  }

  /** The file at `path`, or every file in the folder there. */
  under(path: string): string[] {
    return [...this.byPath.keys()].filter((other) => other === path || other.startsWith(`${path}/`));
  }

  /** Empty when there is no such file. */
  text(path: string): string {
    try {
      return this.has(path) ? new TextDecoder().decode(readFileSync(join(this.folder, path))) : '';
    } catch {
      return '';
    }
  }

  /** Empty when there is no such file. */
  parsed(path: string, parse: (text: string) => unknown): JsonObject {
    try {
      return this.has(path) ? objectOf(parse(this.text(path))) : {};
    } catch (error) {
      const fix = 'Correct and commit it, or leave its ecosystem out of "environment.ecosystems".';
      throw new InputError(`it cannot be read: ${messageOf(error).split('\n')[0] ?? ''}\n${fix}`, {
        file: path,
      });
    }
  }
}
