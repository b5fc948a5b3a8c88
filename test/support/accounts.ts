import { chmodSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { packagePath } from '../../lib/base/package-paths.js';
import { probeBubblewrap } from '../../lib/runtime/sandbox/bubblewrap.js';
import { temporalBinary } from '../../worker/temporal-binary.js';
import type { Environment } from './cli.js';
import { engineVariables } from './isolation.js';
import { scratchFolder } from './scratch.js';

/** The checkout and its tools may be in root's home, so each command sees them again in a folder that is open to all. */
const SHOW_AND_RUN = 'mount --bind "$1" "$3/assay" && mount --bind "$2" "$3/tools" && shift 3 && exec "$@"';

/** A user id with no line in /etc/passwd, which only root can act as. */
export class Account {
  private constructor(
    readonly uid: number,
    private readonly view: string,
  ) {}

  static async create(uid: number): Promise<Account> {
    await Promise.all([temporalBinary(), probeBubblewrap()]);
    const view = scratchFolder();
    for (const name of ['assay', 'tools']) mkdirSync(join(view, name));
    chmodSync(view, 0o755);
    return new Account(uid, view);
  }

  /** Gives this account a folder, which all may enter. */
  async take(folder: string): Promise<string> {
    await execa('chown', ['-R', `${this.uid}:${this.uid}`, folder]);
    chmodSync(folder, 0o755);
    return folder;
  }

  /** Runs a program with `temporal` and `bwrap` on its `PATH`, and no other variable of the host's. */
  run(argv: string[], env: Environment = {}, cwd = '/') {
    const { view, uid } = this;
    const tools = ['temporal', 'bwrap'].map((name) => join(view, 'tools', name, 'bin'));
    const shown = [packagePath(), process.env.ASSAY_CACHE_DIR ?? '', view];
    const asUser = ['setpriv', `--reuid=${uid}`, `--regid=${uid}`, '--clear-groups'];

    return execa('unshare', ['--mount', 'sh', '-c', SHOW_AND_RUN, 'sh', ...shown, ...asUser, ...argv], {
      cwd,
      env: { PATH: [...tools, process.env.PATH].join(':'), ...engineVariables(), ...env },
      extendEnv: false,
      reject: false,
      stdin: 'ignore',
    });
  }

  assay(root: string, args: string[], env: Environment = {}) {
    return this.run(
      [process.execPath, join(this.view, 'assay', 'dist', 'client', 'main.js'), ...args],
      env,
      root,
    );
  }

  /** What a loopback port answers to `text`. It is empty when the connection is refused or closed. */
  async send(port: number, text: string, host = '127.0.0.1'): Promise<string> {
    const script = `
      const [, host, port, text] = process.argv;
      const socket = require('net').connect(Number(port), host, () => socket.write(text));
      socket.on('error', () => {}).on('data', (reply) => process.stdout.write(reply, () => socket.destroy()));`;
    const { exitCode, stdout, stderr } = await this.run([
      process.execPath,
      '-e',
      script,
      host,
      String(port),
      text,
    ]);
    if (exitCode !== 0) throw new Error(stderr);
    return stdout;
  }
}
