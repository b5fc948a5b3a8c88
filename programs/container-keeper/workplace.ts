/** Commands in an image that is itself the subject. They run as its user, and the servers that they start go on. */
import { chownSync, mkdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { attempt, noop } from 'es-toolkit';
import { signalProcess } from '../../lib/base/processes.js';
import type { RunRequest } from '../../lib/runtime/sandbox/container/protocol.js';
import { watchLimits, type Gauges } from '../../lib/runtime/sandbox/limits/watch.js';
import {
  IMAGE_VARIABLES,
  NOT_STARTED,
  printError,
  startChild,
  wholePath,
  type Answer,
  type Started,
} from './child.js';

/** How long a command's output is waited for, when something that it started holds the pipe open. */
const DRAIN_MS = 200;

const DISK: Gauges = {
  members: () => Promise.resolve([]),
  cgroups: [],
  folders: ['/'],
  skip: ['/proc', '/sys', '/dev'],
};

/** The fields of the line for a name or a number, in a file such as `/etc/passwd`. */
function entryIn(file: string, name: string): string[] | undefined {
  const lines = attempt(() => readFileSync(file, 'utf8'))[1]?.split('\n') ?? [];
  return lines.map((line) => line.split(':')).find(([known, , id]) => name === known || name === id);
}

/** `user` or `user:group`, each a name or a number. An unknown name gives NaN. */
function accountOf(text: string) {
  const [user = '', group] = text.split(':');
  const [, , uid = user === 'root' ? '0' : user, gid = '0', , home = '/'] =
    entryIn('/etc/passwd', user) ?? [];
  const chosen = group === undefined ? gid : (entryIn('/etc/group', group)?.[2] ?? group);
  return { uid: Number(uid), gid: Number(chosen), home };
}

export function startInWorkplace(
  { argv, env, limits }: RunRequest,
  { user, workdir }: NonNullable<RunRequest['place']>,
  answer: Answer,
): Started {
  const { uid, gid, home } = accountOf(user);
  if (Number.isNaN(uid + gid)) {
    printError(`The image has no user "${user}".`, answer);
    setImmediate(answer, { type: 'exit', exitCode: NOT_STARTED });
    return { stop: noop };
  }

  // The engine gives root's home, unless the image names one.
  const ownHome = IMAGE_VARIABLES.HOME === '/root' ? { HOME: home } : {};
  const variables = { ...IMAGE_VARIABLES, ...ownHome, ...env, PATH: wholePath(env.PATH), PWD: workdir };
  // An engine makes a missing working folder as a container starts, and gives it to the user.
  attempt(() => {
    if (mkdirSync(workdir, { recursive: true })) chownSync(workdir, uid, gid);
  });

  let pass = answer;
  const options = { env: variables, cwd: workdir, uid, gid };
  const { child, exitCode, closed } = startChild(argv, options, (message) => pass(message));
  const stop = () => {
    if (child.pid !== undefined) signalProcess(-child.pid, 'SIGKILL');
  };
  // The kernel alone holds memory, and ends only the process that took too much.
  const watch = watchLimits({ diskMb: limits.diskMb }, DISK, stop);

  void exitCode.then(async (code) => {
    await Promise.race([closed, sleep(DRAIN_MS)]);
    pass = noop;
    answer({ type: 'exit', exitCode: code, overLimit: await watch.end() });
  });
  return { input: child.stdin, stop };
}
