import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { pickBy } from 'es-toolkit';
import * as z from 'zod';
import { parseJsonDocument } from '../../../base/document.js';
import { listOf } from '../../../base/input-error.js';
import { displayPath, readTextFile } from '../../../base/text-file.js';
import { errorAt, validate } from '../../../base/validate.js';
import type { DockerfileBuild } from './dockerfile.js';

const variables = z.record(z.string(), z.string().nullable()).default({});

const devcontainerSchema = z.looseObject({
  image: z
    .string()
    .regex(/^\w\S*$/, 'give the name of an image.')
    .optional(),
  build: z
    .looseObject({
      dockerfile: z.string().optional(),
      context: z.string().optional(),
      args: z.record(z.string(), z.string()).optional(),
      target: z.string().optional(),
    })
    .default({}),
  dockerFile: z.string().optional(),
  context: z.string().optional(),
  containerEnv: variables,
  remoteEnv: variables,
});

/** What a development container would have and a sandbox does not. */
const NOT_APPLIED = [
  'features',
  'onCreateCommand',
  'updateContentCommand',
  'postCreateCommand',
  'postStartCommand',
  'mounts',
  'runArgs',
];

export interface Devcontainer {
  source: { image: string } | DockerfileBuild;
  env: Record<string, string>;
  warnings: string[];
}

/** Reads a `devcontainer.json`. A value that refers to the host's variables is left out, since it may be a token. */
export async function readDevcontainer(file: string): Promise<Devcontainer> {
  const document = parseJsonDocument(await readTextFile(file), displayPath(file));
  const fields = validate(document, devcontainerSchema);
  const { image, build } = fields;

  const given = Object.entries({ ...fields.containerEnv, ...fields.remoteEnv }).flatMap(([name, value]) =>
    value === null ? [] : [[name, value.replaceAll('${containerWorkspaceFolder}', '{workspace}')] as const],
  );
  const env = Object.fromEntries(given.filter(([, value]) => !value.includes('${')));
  const skipped = [
    ...NOT_APPLIED.filter((key) => key in fields),
    ...given.filter(([name]) => !(name in env)).map(([name]) => name),
  ];
  const warning = `${document.file}: ${listOf(skipped.map((key) => `"${key}"`))} will not be applied. Put what the tests need in its Dockerfile, "environment.setup" or "environment.env".`;
  const warnings = skipped.length > 0 ? [warning] : [];

  if (image !== undefined) return { source: { image }, env, warnings };

  const dockerfile = build.dockerfile ?? fields.dockerFile;
  if (dockerfile === undefined) {
    const problem = 'dockerComposeFile' in fields ? 'Compose is not supported' : 'it names no image';
    throw errorAt(
      document,
      [],
      `${problem}. Give it "image" or "build.dockerfile", or set "environment.image".`,
    );
  }

  const source = {
    file: resolve(dirname(file), dockerfile),
    context: resolve(dirname(file), build.context ?? fields.context ?? '.'),
    args: pickBy(build.args ?? {}, (value) => !value.includes('${')) as Record<string, string>,
    target: build.target,
  };
  if (existsSync(source.file)) return { source, env, warnings };
  throw errorAt(
    document,
    ['build', 'dockerfile'],
    `there is no file ${dockerfile} beside it. Correct the path.`,
  );
}
