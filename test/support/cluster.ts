import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { connect, createServer, type Server } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { packagePath } from '../../lib/base/package-paths.js';
import { signalProcess } from '../../lib/base/processes.js';
import { probeBubblewrap } from '../../lib/runtime/sandbox/bubblewrap.js';
import { until, type Cli } from './cli.js';
import { startS3, type S3Server } from './s3.js';
import { startTemporalService } from './temporal.js';

export interface Machine {
  /** The worker's own folder. */
  folder: string;
  /** Ends the worker and everything that it started, with no warning. */
  kill(): Promise<void>;
  /** Sends the worker SIGTERM, and gives its exit code. */
  drain(): Promise<number | undefined>;
}

/** Leads a socket to a loopback port, for a process that has a network of its own. */
async function bridge(folder: string, port: number): Promise<Server> {
  const server = createServer((inner) => {
    const outer = connect({ host: '127.0.0.1', port, noDelay: true });
    inner.on('error', () => outer.destroy());
    outer.on('error', () => inner.destroy());
    inner.pipe(outer).pipe(inner);
  });
  await once(server.listen(join(folder, String(port))), 'listening');
  return server;
}

/** A real Temporal server and a real S3 server, and workers that share nothing else. */
export class Cluster {
  private readonly machines: Machine[] = [];

  private constructor(
    private readonly folder: string,
    readonly s3: S3Server,
    /** What a client or a worker needs to use the cluster. */
    readonly env: Record<string, string>,
    private readonly temporal: number,
    private readonly bridges: Server[],
  ) {}

  /** Workers can reach Temporal, S3 and `otherPorts` of this machine's loopback. */
  static async start(folder: string, otherPorts: number[] = []): Promise<Cluster> {
    for (const name of ['s3', 'temporal', 'sockets']) mkdirSync(join(folder, name));

    const s3 = await startS3(join(folder, 's3'));
    const { server, address } = await startTemporalService(join(folder, 'temporal'));
    const ports = [s3.port, Number(address.split(':')[1]), ...otherPorts];
    const bridges = await Promise.all(ports.map((port) => bridge(join(folder, 'sockets'), port)));
    return new Cluster(folder, s3, { ...s3.env, TEMPORAL_ADDRESS: address }, server, bridges);
  }

  /** Starts `assay worker` with its own folder, host name, processes and network, and no sight of the checkout. */
  async addMachine({ root, env }: Cli, concurrency: number): Promise<Machine> {
    const bubblewrap = await probeBubblewrap();
    if ('problem' in bubblewrap) throw new Error(`Workers cannot be kept apart: ${bubblewrap.problem}`);

    const name = `machine-${this.machines.length + 1}`;
    const folder = join(this.folder, name);
    mkdirSync(folder);

    // bubblewrap's own /proc is partly masked, and the worker's sandboxes could not mount theirs under it.
    const processes = ['--map-root-user', '--pid', '--mount-proc', '--kill-child'];
    const apart = [bubblewrap.path, '--unshare-net', '--unshare-uts', '--hostname', name];
    const view = ['--dev-bind', '/', '/', '--tmpfs', root, '--remount-ro', root];
    const relay = [
      process.execPath,
      packagePath('test', 'fixtures', 'machine.mjs'),
      join(this.folder, 'sockets'),
    ];
    const worker = [
      process.execPath,
      packagePath('dist', 'client', 'main.js'),
      'worker',
      '--concurrency',
      String(concurrency),
    ];
    const running = execa('unshare', [...processes, ...apart, ...view, ...relay, ...worker], {
      cwd: folder,
      env: { ...env, HOME: folder },
      extendEnv: false,
      reject: false,
    });

    const machine = {
      folder,
      async kill() {
        running.kill('SIGKILL');
        await running;
      },
      async drain() {
        running.stdin.write('SIGTERM');
        return (await running).exitCode;
      },
    };
    this.machines.push(machine);

    let said = '';
    running.stderr.on('data', (text) => (said += String(text)));
    await until(() => said.includes('Polling') || running.exitCode !== null);
    if (running.exitCode !== null) throw new Error(`The worker ended: ${said}`);
    return machine;
  }

  async stop(): Promise<void> {
    await Promise.all(this.machines.map((machine) => machine.kill()));
    signalProcess(this.temporal, 'SIGKILL');
    await this.s3.stop();
    for (const server of this.bridges) server.close();
  }
}
