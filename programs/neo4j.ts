/** Runs a backend's command beside a Neo4j server whose data is the backend's index. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { InputError, messageOf } from '../lib/base/input-error.js';
import { startNeo4j } from './neo4j/server.js';

async function exitCodeOf([program = '', ...args]: string[], env: Record<string, string>): Promise<number> {
  const child = spawn(program, args, { stdio: 'inherit', env: { ...process.env, ...env } });
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => child.kill(signal));

  const [exitCode] = (await once(child, 'exit').catch((error: unknown) => {
    throw new InputError(`"${program}" did not start (${messageOf(error)}). Check that it is installed.`);
  })) as [number | null];
  return exitCode ?? 1;
}

async function main([action, ...command]: string[]): Promise<void> {
  const index = process.env.ASSAY_INDEX_DIR;
  if (!index || (action !== 'build' && action !== 'serve') || command.length === 0) {
    throw new InputError('Usage: neo4j.mjs build|serve COMMAND..., in a backend that has a "build".');
  }

  const server = await startNeo4j(index, action);
  try {
    process.exitCode = await exitCodeOf(command, server.variables);
    // Only a build's data is kept. A server works on a private view of it, which is thrown away.
    if (action === 'build' && process.exitCode === 0) await server.shutDown();
  } finally {
    server.kill();
  }
}

main(process.argv.slice(2)).catch((error: unknown) => {
  process.stderr.write(`${messageOf(error)}\n`);
  process.exitCode = 1;
});
