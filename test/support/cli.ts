import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { packagePath } from '../../lib/base/package-paths.js';
import type { Row } from '../../lib/domain/row.js';
import type { Spend } from '../../lib/storage/runs/ledger.js';
import type { Service } from '../../worker/service-file.js';
import { engineVariables } from './isolation.js';

export type Environment = Record<string, string | undefined>;

export interface CliResult {
  exitCode: number | undefined;
  stdout: string;
  stderr: string;
}

/** Waits for `look` to give something, and gives it. */
export async function until<T>(
  look: () => T | Promise<T>,
  timeoutMs = 120_000,
): Promise<NonNullable<Exclude<T, false>>> {
  const deadline = Date.now() + timeoutMs;
  while (Date.now() < deadline) {
    const found = await look();
    if (found) return found as NonNullable<Exclude<T, false>>;
    await sleep(50);
  }
  throw new Error(`Gave up waiting for ${look.toString()}`);
}

function jsonLines(file: string): unknown[] {
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
  return lines.filter(Boolean).map((line): unknown => JSON.parse(line));
}

/** The built `assay` command in one repository, with a fresh home and none of the host's variables. */
export class Cli {
  readonly env: Environment;

  constructor(
    readonly root: string,
    home: string,
    env: Environment = {},
  ) {
    const cache = process.env.ASSAY_CACHE_DIR ?? packagePath('.cache', 'tools');
    this.env = {
      PATH: process.env.PATH,
      HOME: home,
      ASSAY_CACHE_DIR: cache,
      ASSAY_IDLE_SECONDS: '120',
      ...engineVariables(),
      ...env,
    };
  }

  /** Starts a command, for a test that signals it. */
  spawn(args: string[], env: Environment = {}) {
    const options = {
      cwd: this.root,
      env: { ...this.env, ...env },
      extendEnv: false,
      reject: false,
      stdin: 'ignore',
    } as const;
    return execa(process.execPath, [packagePath('dist', 'client', 'main.js'), ...args], options);
  }

  async assay(...args: string[]): Promise<CliResult> {
    const { exitCode, stdout, stderr } = await this.spawn(args);
    return { exitCode, stdout, stderr };
  }

  /** Runs a command that must exit 0. */
  async ok(...args: string[]): Promise<CliResult> {
    const result = await this.assay(...args);
    if (result.exitCode === 0) return result;
    throw new Error(`assay ${args.join(' ')} exited with ${String(result.exitCode)}:\n${result.stderr}`);
  }

  async json<T>(...args: string[]): Promise<T> {
    return JSON.parse((await this.ok(...args, '--json')).stdout) as T;
  }

  runFile(run: string, ...parts: string[]): string {
    return join(this.root, '.assay', 'runs', run, ...parts);
  }

  rows(run: string): Row[] {
    return jsonLines(this.runFile(run, 'results.jsonl')) as Row[];
  }

  /** The lines of `ledger.jsonl` that record spend. */
  spend(run: string): Spend[] {
    return (jsonLines(this.runFile(run, 'ledger.jsonl')) as Partial<Spend>[]).filter(
      (line): line is Spend => 'costUsd' in line,
    );
  }

  service(): Service {
    return JSON.parse(readFileSync(join(this.root, '.assay', 'service.json'), 'utf8')) as Service;
  }
}
