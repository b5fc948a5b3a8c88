import { execa } from 'execa';
import type { EngineName } from '../../lib/domain/environment.js';
import type { Image } from '../../lib/domain/sandbox.js';
import { BASE_IMAGE, ENGINE_ENV } from './isolation.js';

Object.assign(process.env, ENGINE_ENV);

/** Runs Podman on the tests' own storage. */
export async function podman(...args: string[]): Promise<string> {
  return (await execa('podman', args, { env: ENGINE_ENV })).stdout;
}

/** The base image with this machine's Node, for sandboxes that a test opens itself. */
export async function testImage(engine: EngineName, name = BASE_IMAGE): Promise<Image> {
  return {
    engine,
    name,
    id: await podman('image', 'inspect', '--format={{.Id}}', name),
    node: process.execPath,
  };
}
