/** Installs the dependencies unless the locked ones are there, so that a fresh clone needs no set-up. */
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const read = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {});

const { dependencies, devDependencies } = read('package.json');
const { packages } = read('package-lock.json');

const isInstalled = (name) =>
  read(`node_modules/${name}/package.json`).version === packages[`node_modules/${name}`].version;

if (!Object.keys({ ...dependencies, ...devDependencies }).every(isInstalled)) {
  execFileSync('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'], {
    stdio: 'inherit',
  });
}
