import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { applyEdits, modify, type JSONPath } from 'jsonc-parser';
import * as z from 'zod';
import { parseJsonDocument } from '../../../base/document.js';
import { contentKey } from '../../../base/hash.js';
import { readTextFile } from '../../../base/text-file.js';
import { validate } from '../../../base/validate.js';
import { diskFile, type SubjectFile } from '../../../runtime/sandbox/subject-files.js';
import type { Storage } from '../../../storage/runs/run-store.js';
import { ensureTree } from '../../../storage/runs/trees.js';
import type { Component } from './component.js';

const SETTINGS_FILES = [
  '.claude/settings.json',
  '.claude/settings.local.json',
  '.codex/hooks.json',
  '.gemini/settings.json',
];

const matcherSchema = z.object({
  hooks: z.array(z.object({ command: z.string().optional(), prompt: z.string().optional() })),
});
/** Gemini's `hooks` object has settings as well as events. Those are read as empty lists. */
const settingsSchema = z.object({
  hooks: z.record(z.string(), z.array(matcherSchema).catch([])).default({}),
});

async function storedFile(storage: Storage, path: string, text: string): Promise<SubjectFile> {
  const folder = await ensureTree(storage, `text-${contentKey(text)}`, (draft) =>
    writeFile(join(draft, 'text'), text),
  );
  return diskFile(join(folder, 'text'), path);
}

function hooksIn(text: string, file: string): { event: string; at: JSONPath; detail: string | undefined }[] {
  const { hooks } = validate(parseJsonDocument(text, file), settingsSchema);

  return Object.entries(hooks).flatMap(([event, matchers]) =>
    matchers.flatMap((matcher, outer) =>
      matcher.hooks.map(({ command, prompt }, inner) => ({
        event,
        at: ['hooks', event, outer, 'hooks', inner],
        detail: command ?? prompt,
      })),
    ),
  );
}

/** Each hook of the agents' settings. Removing one leaves the rest of its file as it is. `folder` holds the files. */
export async function hookComponents(
  storage: Storage,
  setup: SubjectFile[],
  folder: string,
): Promise<Component[]> {
  const components: Component[] = [];

  for (const { path } of setup.filter((file) => SETTINGS_FILES.includes(file.path))) {
    const text = await readTextFile(join(folder, path));

    for (const { event, at, detail } of hooksIn(text, path)) {
      const prefix = `hook:${event}:`;
      components.push({
        name: `${prefix}${components.filter(({ name }) => name.startsWith(prefix)).length + 1}`,
        kind: 'hook',
        detail,
        async removeFrom(arm) {
          const edited = await storedFile(storage, path, applyEdits(text, modify(text, at, undefined, {})));
          return { ...arm, setup: arm.setup.map((file) => (file.path === path ? edited : file)) };
        },
      });
    }
  }
  return components;
}
