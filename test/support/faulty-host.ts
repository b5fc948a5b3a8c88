import { execFileSync, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../lib/base/package-paths.js';
import { processesWith, signalProcess } from '../../lib/base/processes.js';
import { until, type Cli } from './cli.js';
import { testProject, testProvider } from './project.js';
import type { ScriptedProvider } from './provider.js';
import { BARE, KEY_ENV, sampleFiles, scriptedModel, shellAgent } from './samples.js';
import { atEnd, scratchFolder } from './scratch.js';
import { RIGHT } from './scripted-run.js';
import { taskFiles } from './task-bench.js';

const CALLER = packagePath('test', 'fixtures', 'calling-agent.mjs');

/** A small file system of the test's own. It needs root. */
export class SmallDisk {
  constructor(readonly folder = scratchFolder()) {
    mkdirSync(folder, { recursive: true });
    execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=32m,mode=700', 'tmpfs', folder]);
    atEnd(() => execFileSync('umount', ['--lazy', folder]));
  }

  fill(): void {
    spawnSync('dd', ['if=/dev/zero', `of=${join(this.folder, 'filler')}`, 'bs=64k']);
  }

  free(): void {
    rmSync(join(this.folder, 'filler'), { force: true });
  }
}

/** A place in a shell script where a process waits, so that a test can cause a fault at that moment. */
export class Pause {
  private readonly mark = `PAUSE=${randomUUID()}`;

  command(seconds = 1): string {
    return `${this.mark} sleep ${seconds}`;
  }

  reached(): Promise<number> {
    return until(() => processesWith(this.mark)[0], 90_000);
  }

  async signal(signal: NodeJS.Signals): Promise<void> {
    signalProcess(await this.reached(), signal);
  }

  async passed(): Promise<void> {
    await until(() => processesWith(this.mark).length === 0);
  }
}

/** One question and one task, whose check runs `work.sh`. Each agent makes one paid call, and then runs its script. */
export class PaidAgents {
  private constructor(
    readonly cli: Cli,
    private readonly provider: ScriptedProvider,
  ) {}

  static async create(
    scripts: Record<string, string>,
    env: Record<string, string> = {},
    timeoutMs = 60_000,
  ): Promise<PaidAgents> {
    const provider = await testProvider(() => RIGHT);
    const agents = Object.entries(scripts).map(([name, script]) => {
      const paying = `echo ${name} | node ${CALLER} 1 > /dev/null\n${script}`;
      return [name, shellAgent(paying, { mounts: [CALLER] })] as const;
    });
    const files = {
      ...sampleFiles(1, {
        defaults: { models: ['scripted'], reps: 1, timeoutMs },
        arms: { shell: { allowedTools: ['Read', 'Glob', 'Grep', 'Bash', 'Write', 'Edit'] } },
        agents: Object.fromEntries(agents),
        ...scriptedModel(provider),
      }),
      ...taskFiles('work', ['check: sh work.sh', 'check_seconds: 4'], {
        'fixture/work.sh': 'false',
        'solution/work.sh': 'true',
      }),
    };
    return new PaidAgents(testProject(files, { ...KEY_ENV, ...env }), provider);
  }

  /** The arguments for a run that is named after its one agent. */
  args(agent: string, kind: 'task' | 'question' = 'task'): string[] {
    const items = kind === 'task' ? ['--tier', 'quick'] : [];
    return ['run', '--run-id', agent, '--agents', agent, '--yes', ...items, ...BARE];
  }

  run(agent: string, kind?: 'task' | 'question') {
    return this.cli.assay(...this.args(agent, kind));
  }

  /** The run's one row, and how often its agent was paid for. */
  result(agent: string) {
    const paid = this.provider.requests.filter(({ messages }) => JSON.stringify(messages).includes(agent));
    return { ...this.cli.rows(agent)[0], paid: paid.length };
  }

  async resumed(agent: string) {
    await this.cli.assay('resume', agent);
    return this.result(agent);
  }
}
