/** Runs the TypeScript file that is its first argument, with the rest. Most of those need a build. */
import { spawnSync } from 'node:child_process';
import { build } from 'esbuild';
import cleanEnvironment from './clean-environment.js';

const [file, ...args] = process.argv.slice(2);
const outfile = `.cache/scripts/${file.replace(/\.ts$/, '').replace(/\W+/g, '-')}.mjs`;
const options = { bundle: true, packages: 'external', platform: 'node', format: 'esm', logLevel: 'warning' };

cleanEnvironment();
await build({ entryPoints: [file], outfile, ...options });
process.exitCode = spawnSync(process.execPath, [outfile, ...args], { stdio: 'inherit' }).status ?? 1;
