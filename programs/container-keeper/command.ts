import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { signalProcess } from '../../lib/base/processes.js';
import { CHANGES_FOLDER, type RunRequest } from '../../lib/runtime/sandbox/container/protocol.js';
import { CONFINED_FOLDERS, KEPT_PATH } from '../../lib/runtime/sandbox/layout.js';
import { watchLimits, type Gauges } from '../../lib/runtime/sandbox/limits/watch.js';
import { IMAGE_VARIABLES, startChild, wholePath, type Answer, type Started } from './child.js';
import { OWNER_VARIABLES, returnFiles } from './owner.js';

function commandProcesses(): number[] {
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > 1 && pid !== process.pid);
}

const { workspace, home, tmp } = CONFINED_FOLDERS;
const GAUGES: Gauges = {
  members: () => Promise.resolve(commandProcesses()),
  cgroups: ['/sys/fs/cgroup', '/sys/fs/cgroup/memory', '/sys/fs/cgroup/pids'],
  folders: [tmp, home, workspace, '/'],
  skip: [tmp, home, workspace, CHANGES_FOLDER, '/proc', '/sys', '/dev'],
};

/** Kills every process in the container but its first and this one. */
export function endEverything(): void {
  signalProcess(-1, 'SIGKILL');
}

/** Starts the container's only command, and answers once it and all that it started have ended. */
export function startCommand({ argv, env, limits }: RunRequest, answer: Answer): Started {
  const watch = watchLimits(limits, GAUGES, endEverything);
  const path = wholePath(env.PATH);
  const variables = { ...IMAGE_VARIABLES, ...OWNER_VARIABLES, ...env, PATH: path, [KEPT_PATH]: path };
  const { child, exitCode, closed } = startChild(argv, { env: variables, cwd: workspace }, answer);

  void exitCode.then(async (code) => {
    endEverything();
    await closed;
    while (commandProcesses().length > 0) await sleep(5).then(endEverything);

    const overLimit = await watch.end();
    returnFiles();
    answer({ type: 'exit', exitCode: code, overLimit });
  });
  return { input: child.stdin, stop: endEverything };
}
