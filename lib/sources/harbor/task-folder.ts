import { existsSync } from 'node:fs';
import { readdir, readFile, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../base/input-error.js';
import { isFolder, isWithin, resolveLinks } from '../../base/paths.js';
import { displayPath, readTextFile } from '../../base/text-file.js';
import { storeFiles } from '../../runtime/sandbox/snapshot.js';
import { listFolder } from '../../runtime/sandbox/subject-files.js';
import type { Storage } from '../../storage/runs/run-store.js';

/** The files of one task, by their paths in its folder. */
export class TaskFolder {
  private constructor(
    readonly path: string,
    private readonly storage: Storage,
  ) {}

  /** Refuses a folder with a link that leads out of it, which would give a stranger's task the user's files. */
  static async open(given: string, storage: Storage): Promise<TaskFolder> {
    const path = await realpath(given);

    for (const entry of await readdir(path, { recursive: true, withFileTypes: true })) {
      const file = join(entry.parentPath, entry.name);
      if (entry.isSymbolicLink() && !isWithin(resolveLinks(file), path)) {
        throw new InputError("this link leads out of the task's folder. Replace it with the file itself.", {
          file: displayPath(file),
        });
      }
    }
    return new TaskFolder(path, storage);
  }

  at(name: string): string {
    return join(this.path, name);
  }

  has(name: string): boolean {
    return existsSync(this.at(name));
  }

  lacks(name: string, fix: string): InputError {
    return new InputError(`there is no such file. ${fix}`, { file: displayPath(this.at(name)) });
  }

  /** Harbor leaves out the comments at the top that mark a benchmark's text for those who train models. */
  async prompt(name: string): Promise<string> {
    if (!this.has(name)) throw this.lacks(name, "Add it, with the agent's instruction.");

    const text = await readTextFile(this.at(name));
    const prompt = text.replace(/^([ \t]*(<!--.*canary.*-->|#.*canary.*)[ \t]*\n)+\s*/i, '');
    if (prompt.trim() !== '') return prompt;
    throw new InputError("this is empty. Write the agent's instruction.", {
      file: displayPath(this.at(name)),
    });
  }

  /** Stores those of the folders that exist, and gives their trees. */
  store(...names: string[]): Promise<string[]> {
    const folders = names.map((name) => this.at(name)).filter(isFolder);
    return Promise.all(folders.map(async (folder) => storeFiles(this.storage, await listFolder(folder))));
  }

  /** The text of the shell scripts at the top of some folders. */
  async scripts(...names: string[]): Promise<string> {
    const texts: string[] = [];

    for (const folder of names.map((name) => this.at(name)).filter(isFolder)) {
      for (const name of (await readdir(folder)).filter((each) => each.endsWith('.sh')))
        texts.push(await readFile(join(folder, name), 'utf8').catch(() => ''));
    }
    return texts.join('\n');
  }
}
