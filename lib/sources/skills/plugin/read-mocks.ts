import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { attempt } from 'es-toolkit';
import * as z from 'zod';
import { readDocument } from '../../../base/document.js';
import { isObject, objectOf, objectsOf, textOf, type JsonObject } from '../../../base/json.js';
import { readMarkdownFile } from '../../../base/markdown-file.js';
import { isFolder } from '../../../base/paths.js';
import { validate } from '../../../base/validate.js';
import type { Mocks } from '../../../domain/mock.js';
import { patternIn } from '../../../runtime/backends/mock-reply.js';
import { LINK_MODE, listFolder } from '../../../runtime/sandbox/subject-files.js';
import { visibleNames } from '../../tasks/tiers.js';
import { markdownFilesIn } from './read-case.js';

const expected = z
  .unknown()
  .refine((value) => !attempt(() => patternIn(value))[0], 'this pattern does not compile. Correct it.');
const mockFileSchema = z.object({
  type: z.enum(['fixed', 'agent']).default('fixed'),
  error: z.boolean().default(false),
  expect: z.record(z.string(), expected).default({}),
});

/** The files beside a mock that its reply can name. */
async function fixturesFor(folder: string, reply: string): Promise<Record<string, string>> {
  const starts = [...reply.matchAll(/\{\{\s*file:\s*([^{}\s]*)/g)].map(([, start = '']) => start);
  const files = starts.length > 0 ? await listFolder(folder) : [];
  const named = files.filter(
    ({ path, mode }) => mode !== LINK_MODE && starts.some((start) => path.startsWith(start)),
  );
  return Object.fromEntries(
    await Promise.all(
      named.map(async ({ path }) => [path, await readFile(join(folder, path), 'utf8')] as const),
    ),
  );
}

/** What a saved `tools/list` says of each tool. */
async function listedTools(file: string) {
  const { value } = existsSync(file) ? await readDocument(file) : { value: [] };
  return new Map(objectsOf(objectOf(value).tools ?? value).map((tool) => [textOf(tool.name), tool]));
}

/**
 * Reads some `mocks` folders. A later folder's mock of a tool replaces an earlier one's. `byModel` names the mocks that
 * a model is meant to play.
 */
export async function readMocks(folders: string[]): Promise<{ mocks: Mocks; byModel: string[] }> {
  const mocks: Mocks = {};
  const byModel = new Set<string>();
  const listings = new Map<string, JsonObject>();

  for (const top of folders.filter(isFolder)) {
    for (const server of visibleNames(top).filter((name) => isFolder(join(top, name)))) {
      const folder = join(top, server);
      for (const [tool, listing] of await listedTools(join(folder, '_tools.json')))
        listings.set(`${server}/${tool}`, listing);

      for (const { name, path } of markdownFilesIn(folder)) {
        const { frontMatter, body } = await readMarkdownFile(path);
        const { type, error, expect } = validate(frontMatter, mockFileSchema);
        const { description, inputSchema } = listings.get(`${server}/${name}`) ?? {};

        if (type === 'agent' || name === '_server') byModel.add(`${server}/${name}`);
        else byModel.delete(`${server}/${name}`);

        (mocks[server] ??= {})[name] = {
          reply: body.trim(),
          isError: error,
          expect,
          files: await fixturesFor(folder, body),
          description: textOf(description) || undefined,
          inputSchema: isObject(inputSchema) ? inputSchema : undefined,
        };
      }
    }
  }
  return { mocks, byModel: [...byModel] };
}
