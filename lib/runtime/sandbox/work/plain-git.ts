import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { NEUTRAL_GIT } from '../../../base/git.js';
import { gravest } from '../../../domain/disturbance.js';
import type { SandboxAccess } from '../../../domain/sandbox.js';
import type { RawPath } from './tree.js';

const TIME_LIMIT_MS = 300_000;
const NO_MEMORY_OR_FILES = /too many open files|out of memory|cannot allocate/i;

/** The files of an empty repository whose attributes outrank any in a work tree, and turn off every conversion. */
const REPOSITORY = {
  HEAD: 'ref: refs/heads/main\n',
  'info/attributes': '* -text -eol -ident -filter -working-tree-encoding !diff\n',
  // Git compares larger files as binary ones, since a comparison of lines could take gigabytes of memory.
  config: '[core]\nbigFileThreshold = 4m\nexcludesFile = /dev/null\n',
};

/** Git refused what it was given, or hung on it. The host is not at fault. */
export class GitRefusal extends Error {}

/** Git in a sandbox, with a repository of its own. It takes files byte for byte, and obeys no settings of the agent. */
export class PlainGit {
  private constructor(readonly sandbox: SandboxAccess) {}

  static async open(sandbox: SandboxAccess): Promise<PlainGit> {
    const folder = join(sandbox.outside.home, 'plain.git');
    for (const name of ['objects', 'refs', 'info']) await mkdir(join(folder, name), { recursive: true });
    for (const [name, text] of Object.entries(REPOSITORY)) await writeFile(join(folder, name), text);
    return new PlainGit(sandbox);
  }

  /** Runs a shell script with `input` as its standard input, and gives its output in Latin-1. */
  async run(script: string, workTree: string, input: Buffer | RawPath[] = []): Promise<string> {
    const { inside, outside } = this.sandbox;
    const bytes = Array.isArray(input)
      ? Buffer.from(input.map((path) => `${path}\0`).join(''), 'latin1')
      : input;
    await writeFile(join(outside.home, 'input'), bytes);

    const chunks: Buffer[] = [];
    const result = await this.sandbox.run({
      argv: ['sh', '-ec', `cd "$GIT_WORK_TREE"; exec < "$HOME/input"; ${script}`],
      env: { ...NEUTRAL_GIT, GIT_DIR: join(inside.home, 'plain.git'), GIT_WORK_TREE: workTree },
      signal: AbortSignal.timeout(TIME_LIMIT_MS),
      onStdout: (chunk) => chunks.push(chunk),
    });

    const disturbance = gravest(result.disturbances ?? []);
    const stderr = result.stderr.trim();
    if (result.exitCode === 0) return Buffer.concat(chunks).toString('latin1');
    if (disturbance) throw new Error(`Git could not finish. ${disturbance.reason}`);

    const isHostsDoing = result.exitCode === 127 || NO_MEMORY_OR_FILES.test(stderr);
    throw isHostsDoing ? new Error(`Git could not finish: ${stderr}`) : new GitRefusal(stderr || 'git hung.');
  }

  /** Those of `paths` that the `.gitignore` files of a work tree match. */
  async ignored(workTree: string, paths: RawPath[]): Promise<RawPath[]> {
    // It exits with 1 when none matches, and with 128 at a path that lies beyond a link in this tree.
    const script = 'git check-ignore --no-index --stdin -z || case $? in 1 | 128) ;; *) exit 137 ;; esac';
    return (await this.run(script, workTree, paths)).split('\0');
  }
}
