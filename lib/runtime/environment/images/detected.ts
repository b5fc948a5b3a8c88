import { listOf } from '../../../base/input-error.js';
import type { Detected } from '../detect.js';
import { NODE_MAJOR, type ToolchainImage } from '../ecosystem.js';
import { imageOfLines, pulledImage, qualified, type FoundImage, type ImageBuilder } from './build.js';

const FIX = 'Check the network, or name your own with "environment.image" or "environment.dockerfile".';

/** For a project of no known ecosystem. It has git, Python and a C compiler too. */
const GENERAL_IMAGE: ToolchainImage = {
  name: `node:${NODE_MAJOR}-bookworm`,
  folders: [],
};

function linesToBring({ name, folders, path = [], env = {} }: ToolchainImage): string[] {
  const variables = { ...env, ...(path.length > 0 && { PATH: [...path, '$PATH'].join(':') }) };

  return [
    ...folders.map((folder) => `COPY --from=${qualified(name)} ${folder} ${folder}`),
    ...Object.entries(variables).map(([variable, value]) => `ENV ${variable}=${value}`),
    'RUN ldconfig',
  ];
}

/** The official image of the first toolchain, the images that others are copied from, and the lines that do it. */
export function detectedRecipe(detected: Detected[]) {
  const [first = GENERAL_IMAGE, ...others] = detected.map(({ image }) => image);
  const additions = [
    ...others.flatMap(linesToBring),
    ...[first, ...others].flatMap(({ run }) => (run ? `RUN ${run}` : [])),
  ];
  return { first, others, lines: [`FROM ${qualified(first.name)}`, ...additions] };
}

export async function detectedImage(builder: ImageBuilder, detected: Detected[]): Promise<FoundImage> {
  const { first, others, lines } = detectedRecipe(detected);
  const base = await pulledImage(builder, first.name, FIX);
  if (lines.length === 1) return base;

  const bases = [base.id];
  for (const { name } of others) bases.push((await pulledImage(builder, name, FIX)).id);

  const name = `the ${listOf(detected.map((found) => found.name))} environment`;
  return imageOfLines(builder, name, FIX, lines, bases);
}
