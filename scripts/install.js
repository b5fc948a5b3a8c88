/** Installs the dependencies unless the locked ones are there, so that a fresh clone needs no set-up. */
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const read = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {});

const locked = Object.entries(read('package-lock.json').packages).filter(([folder]) => folder !== '');

/** An optional package may be for another platform. */
function isInstalled([folder, { version, optional }]) {
  const found = read(`${folder}/package.json`).version;
  return found === version || (optional && found === undefined);
}

if (!locked.every(isInstalled)) {
  execFileSync('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'], {
    stdio: 'inherit',
  });
}
