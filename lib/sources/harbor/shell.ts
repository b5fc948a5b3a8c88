import { InputError } from '../../base/input-error.js';
import { lastLines } from '../../base/last-lines.js';
import type { OpenWorkplace } from '../../domain/in-place.js';
import type { CommandResult, SandboxCommand } from '../../domain/sandbox.js';
import { withoutValues } from '../../runtime/models/providers/secrets.js';
import { secretsOf } from '../../runtime/sandbox/task-variables.js';
import type { HarborKey } from './key.js';

export const SETUP_SECONDS = 600;

export type ShellOptions = Pick<SandboxCommand, 'user' | 'env'>;

export interface ShellResult extends CommandResult {
  /** It was ended at its time limit. */
  isLate: boolean;
}

export interface ScriptResult extends ShellResult {
  printed: string;
}

/** Runs commands in a task's container. The values of the user's variables are withheld from all that it gives. */
export class TaskShell {
  private readonly secrets: string[];

  constructor(
    readonly workplace: OpenWorkplace,
    { env, solutionEnv, steps }: HarborKey,
  ) {
    this.secrets = [env, solutionEnv, ...steps.map(({ verifier }) => verifier.env)].flatMap(secretsOf);
  }

  /** Runs a line of shell as Harbor does, in Bash where the image has it. */
  async run(line: string, seconds: number, { user, env }: ShellOptions = {}): Promise<ShellResult> {
    const { workplace } = this;
    const limit = AbortSignal.timeout(Math.ceil(seconds * 1000));
    const result = await workplace.sandbox.run({
      argv: ['sh', '-c', 'exec "$(command -v bash || echo sh)" -c "$0"', line],
      user,
      env: { ...env, ...workplace.env },
      signal: AbortSignal.any([workplace.signal, limit]),
    });
    workplace.signal.throwIfAborted();

    return {
      ...result,
      stdout: this.withoutSecrets(result.stdout),
      stderr: this.withoutSecrets(result.stderr),
      isLate: limit.aborted && result.exitCode === null,
    };
  }

  /** Runs one of Assay's own preparations, and throws if it fails. */
  async runAsRoot(line: string): Promise<void> {
    const { exitCode, stderr } = await this.run(line, SETUP_SECONDS, { user: 'root' });
    if (exitCode !== 0)
      throw new InputError(`The task's container could not be prepared. ${lastLines(stderr, 3)}`);
  }

  /** Runs a script with its output in a file, so that a server which it starts holds no pipe open. */
  async runScript(
    script: string,
    log: string,
    seconds: number,
    options: ShellOptions,
  ): Promise<ScriptResult> {
    await this.runAsRoot(`chmod +x ${script}`);
    const result = await this.run(`(${script}) > ${log} 2>&1`, seconds, options);
    return { ...result, printed: (await this.read(log)) ?? result.stderr };
  }

  /** Undefined for a file that is not there. */
  async read(path: string): Promise<string | undefined> {
    const bytes = await this.workplace.sandbox.readFile(path);
    return bytes ? this.withoutSecrets(bytes.toString()) : undefined;
  }

  private withoutSecrets(text: string): string {
    return withoutValues(text, this.secrets, '[withheld]');
  }
}
