import { basename } from 'node:path';
import * as toml from 'smol-toml';
import { canonicalJson } from '../../../base/hash.js';

type Table = Record<string, unknown>;

/** A file such as `package.json`, which mixes test settings with other settings that a task may need to change. */
interface ManifestFormat {
  parse(text: string): unknown;
  write(table: Table): string;
  withTestSettingsOf(original: Table, edited: Table): Table;
}

const RUNNER_KEYS = /^(jest|mocha|ava|tap|vitest|c8|nyc|babel|eslintConfig|config)$/;
const TEST_SCRIPTS = /^(pre|post)|test|check/;

function tableOf(value: unknown): Table {
  return typeof value === 'object' && value !== null ? { ...value } : {};
}

/** A copy of `edited` with the chosen keys reset to their values in `original`, or removed if it lacks them. */
function restoring(isChosen: (key: string) => boolean, original: unknown, edited: unknown): Table {
  return Object.fromEntries([
    ...Object.entries(tableOf(edited)).filter(([key]) => !isChosen(key)),
    ...Object.entries(tableOf(original)).filter(([key]) => isChosen(key)),
  ]);
}

function withTable(parent: Table, key: string, child: Table): Table {
  return key in parent || Object.keys(child).length > 0 ? { ...parent, [key]: child } : parent;
}

const FORMATS: Record<string, ManifestFormat> = {
  'package.json': {
    parse: (text): unknown => JSON.parse(text),
    write: (table) => JSON.stringify(table, null, 2),
    withTestSettingsOf(original, edited) {
      // The test script may call any existing script, and npm runs `pre` and `post` scripts automatically.
      const isFixed = (name: string) =>
        Object.hasOwn(tableOf(original.scripts), name) || TEST_SCRIPTS.test(name);
      const rest = restoring((key) => RUNNER_KEYS.test(key), original, edited);
      return withTable(rest, 'scripts', restoring(isFixed, original.scripts, edited.scripts));
    },
  },
  'pyproject.toml': {
    parse: toml.parse,
    write: toml.stringify,
    withTestSettingsOf: (original, edited) =>
      withTable(
        edited,
        'tool',
        restoring((key) => key === 'pytest' || key === 'tox', original.tool, edited.tool),
      ),
  },
};

export function isManifest(path: string): boolean {
  return Object.hasOwn(FORMATS, basename(path));
}

function parseOrNull(format: ManifestFormat, text: string): Table | null {
  try {
    return tableOf(format.parse(text.replace(/^\uFEFF/, '')));
  } catch {
    return null;
  }
}

/** The edited manifest with its test settings put back, or null when they are as they were. */
export function restoreTestSettings(
  path: string,
  originalText: string | null,
  editedText: string | null,
): string | null {
  const format = FORMATS[basename(path)];
  const edited = format && editedText !== null ? parseOrNull(format, editedText) : null;
  if (!format || !edited) return originalText;

  const restored = format.withTestSettingsOf(parseOrNull(format, originalText ?? '') ?? {}, edited);
  return canonicalJson(restored) === canonicalJson(edited) ? null : format.write(restored);
}
