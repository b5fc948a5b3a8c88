import * as z from 'zod';
import { parseJsonDocument } from '../../base/document.js';
import { InputError, listOf } from '../../base/input-error.js';
import { objectOf, parseJson } from '../../base/json.js';
import { displayPath, MAX_FILE_MB, readTextFile } from '../../base/text-file.js';
import { validate } from '../../base/validate.js';
import { readParquet } from '../datasets/files/read.js';

const given = z
  .string()
  .nullish()
  .transform((text) => text || undefined);
const filled = z.string().regex(/\S/, 'this is empty. Fill it in.');
const image = given.pipe(
  z
    .string()
    .regex(/^\w\S*$/, 'give the name of an image.')
    .optional(),
);

const testIds = z.preprocess(
  (value) => (typeof value === 'string' ? (parseJson(value) ?? value) : value),
  z.array(z.string(), 'give a list of test names, or a text that holds one as JSON.'),
);

const rowSchema = z.object({
  instance_id: filled,
  repo: z.string().regex(/^\w[\w.-]*\/(?!\.\.?$)[\w.-]+$/, 'give it as "owner/name".'),
  base_commit: z.string().regex(/^[\da-f]{7,64}$/i, "give the commit's hash."),
  problem_statement: filled,
  patch: filled,
  test_patch: z.string(),
  FAIL_TO_PASS: testIds,
  PASS_TO_PASS: testIds,
  image,
  docker_image: image,
  eval_script: given,
  log_parser: given,
  eval_type: given.pipe(z.enum(['pass_and_fail', 'fail_only']).optional()),
  install_config: z.object({ test_cmd: z.union([given, z.array(z.string())]), log_parser: given }).nullish(),
  image_assets: z.unknown().optional(),
});
export type SweRow = z.infer<typeof rowSchema> & { id: string };

/** Keys of the published sets that say nothing about running a row. */
const UNUSED = [
  'hints_text',
  'created_at',
  'version',
  'difficulty',
  'environment_setup_commit',
  'meta',
  'license_name',
];

interface Written {
  value: unknown;
  file: string;
  line?: number;
}

async function writtenRows(path: string): Promise<Written[]> {
  const file = displayPath(path);
  const numbered = (values: unknown[]) =>
    values.map((value, index) => ({ value, file: `${file}, row ${index + 1}` }));
  if (path.endsWith('.parquet')) return numbered(await readParquet(path));

  const text = await readTextFile(path, MAX_FILE_MB.data);
  if (path.endsWith('.json'))
    return numbered([parseJson(text) ?? parseJsonDocument(text, file).value].flat());

  return text.split('\n').flatMap((each, index) => {
    if (each.trim() === '') return [];

    const value = parseJson(each);
    const line = index + 1;
    if (value) return { value, file, line };
    throw new InputError('this line is not JSON. Each line must hold one whole row.', { file, line });
  });
}

export async function readRows(path: string): Promise<{ rows: SweRow[]; warnings: string[] }> {
  const rows = new Map<string, SweRow>();
  const unknown = new Set<string>();

  for (const { value, ...place } of await writtenRows(path)) {
    const fields = objectOf(value);
    if ('image_name' in fields && !('test_patch' in fields))
      throw new InputError(
        "this is one of SWE-smith's rows, whose patch adds a bug. Assay does not run those.",
        place,
      );

    const row = validate({ file: place.file, value, lineOf: () => place.line }, rowSchema);
    if (rows.has(row.instance_id))
      throw new InputError(
        `instance_id: an earlier row is also "${row.instance_id}". Remove or rename one.`,
        place,
      );

    rows.set(row.instance_id, { ...row, id: row.instance_id });
    for (const key of Object.keys(fields))
      if (!(key in rowSchema.shape) && !UNUSED.includes(key)) unknown.add(`"${key}"`);
  }

  const warning = `${displayPath(path)}  these keys are unknown, and are ignored: ${listOf([...unknown])}.`;
  return { rows: [...rows.values()], warnings: unknown.size > 0 ? [warning] : [] };
}
