import { readFileSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import { pick } from 'es-toolkit';
import { packagePath } from '../../../lib/base/package-paths.js';

const read = (file: string) => JSON.parse(readFileSync(packagePath(file), 'utf8')) as Record<string, object>;

const pins = read('config/task-packages.json');
const { dependencies } = read('package.json');

it('pins each package that a task may name to one version', () => {
  expect(Object.keys(pins)).toEqual(expect.arrayContaining(['zod', 'execa', 'yaml', 'commander']));
  for (const version of Object.values(pins)) expect(version).toMatch(/^\d+\.\d+\.\d+$/);
});

it('installs the packages of the shipped tasks with Assay, so that they need no registry', () => {
  expect(dependencies).toMatchObject(pick(pins, ['react', 'react-dom', 'linkedom']));
});
