import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import getPort from 'get-port';
import { InputError } from '../../lib/base/input-error.js';
import { lastLines } from '../../lib/base/last-lines.js';
import { configurationOf } from './settings.js';

const STARTED = /\bStarted\.$/m;

export interface Neo4j {
  /** What a driver needs to connect. */
  variables: Record<string, string>;
  /** Lets it write everything out. Throws if it had already ended, since the data may then be incomplete. */
  shutDown: () => Promise<void>;
  kill: () => void;
}

function findInstallation(): string {
  const folder = process.env.NEO4J_HOME;
  if (folder && existsSync(join(folder, 'lib'))) return resolve(folder);

  throw new InputError(
    `NEO4J_HOME is ${folder ? `"${folder}", which has no lib/` : 'not set'}. ` +
      'In the backend\'s "mcp.env", set it to the folder of Neo4j Community, whose lib/ holds the jars.',
  );
}

/** Starts a class of Neo4j's. Its arguments go in a file, since a password is one and every account can list them. */
function startJava(installation: string, home: string, args: string[]) {
  const classes = ['lib', 'plugins'].map((folder) => join(installation, folder, '*')).join(delimiter);
  const argumentsFile = join(home, 'arguments');
  writeFileSync(argumentsFile, args.map((argument) => JSON.stringify(argument)).join('\n'));

  const java = process.env.JAVA_HOME ? join(process.env.JAVA_HOME, 'bin', 'java') : 'java';
  const child = spawn(java, ['-cp', classes, `@${argumentsFile}`], {
    env: { ...process.env, NEO4J_HOME: home, NEO4J_CONF: home },
    stdio: ['ignore', 'pipe', 'pipe'],
  });

  let output = '';
  const record = (chunk: Buffer | Error) => (output = (output + chunk.toString()).slice(-20_000));
  child.stdout.on('data', record);
  child.stderr.on('data', record);
  child.on('error', record);

  return {
    child,
    ended: new Promise<number | null>((settle) => child.on('close', settle)),
    started: new Promise<'started'>((settle) =>
      child.stdout.on('data', () => STARTED.test(output) && settle('started')),
    ),
    failure: (problem: string) =>
      new InputError(`${problem}\n${lastLines(output.replace(/^\s+(at |\.\.\. ).*$/gm, ''), 8)}`),
  };
}

const CANNOT_START =
  'Neo4j did not start. Check its settings, and that "java" is a version that it supports.';

async function setPassword(installation: string, home: string, password: string): Promise<void> {
  const command = ['org.neo4j.cli.AdminTool', 'dbms', 'set-initial-password', password];
  const admin = startJava(installation, home, command);
  if ((await admin.ended) !== 0) throw admin.failure(CANNOT_START);
}

/** Starts Neo4j on loopback with its data in `index`. A build makes that data, with a password of its own. */
export async function startNeo4j(index: string, action: 'build' | 'serve'): Promise<Neo4j> {
  const installation = findInstallation();
  const port = await getPort({ host: '127.0.0.1' });
  const home = mkdtempSync(join(tmpdir(), 'neo4j-'));
  process.on('exit', () => rmSync(home, { recursive: true, force: true }));
  writeFileSync(
    join(home, 'neo4j.conf'),
    configurationOf({ installation, data: join(index, 'neo4j'), port }),
  );

  const passwordFile = join(index, 'neo4j-password');
  if (action === 'build') writeFileSync(passwordFile, randomUUID(), { mode: 0o600 });
  if (!existsSync(passwordFile))
    throw new InputError('The index has no Neo4j data. Begin the backend\'s "build" with "neo4j.mjs build".');

  const password = readFileSync(passwordFile, 'utf8');
  if (action === 'build') await setPassword(installation, home, password);

  const server = startJava(installation, home, [
    'org.neo4j.server.CommunityEntryPoint',
    `--home-dir=${home}`,
    `--config-dir=${home}`,
    '--console-mode',
  ]);
  if ((await Promise.race([server.started, server.ended])) !== 'started') throw server.failure(CANNOT_START);

  return {
    variables: { NEO4J_URI: `bolt://127.0.0.1:${port}`, NEO4J_USERNAME: 'neo4j', NEO4J_PASSWORD: password },
    async shutDown() {
      if (!server.child.kill()) throw server.failure('Neo4j ended during the build. Check its memory.');
      await server.ended;
    },
    kill: () => server.child.kill('SIGKILL'),
  };
}
