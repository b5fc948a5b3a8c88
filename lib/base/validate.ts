import * as z from 'zod';
import type { Document, KeyPath } from './document.js';
import { describePlace, InputError, suggest } from './input-error.js';

const MOST_SHOWN = 10;

/** What one entry of a list is called in messages. */
const ENTRY_NAMES: Record<string, string> = {
  questions: 'question',
  checklist: 'fact',
  forbidden: 'forbidden fact',
  behaviours: 'behaviour',
  arms: 'arm',
  backends: 'backend',
  agents: 'agent',
  providers: 'provider',
  models: 'model',
};

/** An object schema that rejects unknown keys and suggests the nearest known one. */
export function strictObject<Shape extends z.ZodRawShape>(shape: Shape, example?: string) {
  return z.strictObject(shape, {
    error(issue) {
      if (issue.code === 'invalid_type' && example) return `give an object, such as ${example}.`;
      if (issue.code !== 'unrecognized_keys') return undefined;
      const key = issue.keys[0] ?? '';
      return `unknown key "${key}".\n${suggest(key, Object.keys(shape), 'keys')} A key that begins with "_" is a comment.`;
    },
  });
}

/** Refuses a list in which two entries have one id. */
export function uniqueIds(entries: readonly { id: string }[], context: z.RefinementCtx): void {
  const seen = new Set<string>();

  entries.forEach(({ id }, index) => {
    const message = `the id "${id}" is used twice. Rename one.`;
    if (seen.has(id)) context.addIssue({ code: 'custom', path: [index, 'id'], message });
    seen.add(id);
  });
}

function childOf(value: unknown, key: PropertyKey): unknown {
  return typeof value === 'object' && value !== null ? Reflect.get(value, key) : undefined;
}

/** `question "S4", fact "f2", match.type` for the path to that field. */
function describePath(root: unknown, path: KeyPath): string {
  const parts: string[] = [];
  let fields: string[] = [];
  let value = root;

  for (const key of path) {
    value = childOf(value, key);
    const id = typeof key === 'number' ? childOf(value, 'id') : key;
    const entryName = ENTRY_NAMES[fields.at(-1) ?? (typeof key === 'number' ? 'questions' : '')];

    if (entryName && typeof id === 'string') {
      parts.push(`${entryName} "${id}"`);
      fields = [];
    } else {
      fields.push(String(key));
    }
  }
  return [...parts, fields.join('.')].filter(Boolean).join(', ');
}

function problemAt(document: Document, path: KeyPath, message: string, linePath = path): string {
  const place = describePlace({ file: document.file, line: document.lineOf(linePath) });
  const field = describePath(document.value, path);
  return `${place}  ${field ? `${field}: ` : ''}${message}`;
}

/** An error about one value of a document, with its file, line and field. */
export function errorAt(document: Document, path: KeyPath, message: string): InputError {
  return new InputError(problemAt(document, path, message));
}

/** Advice to add or remove quotes. YAML does not read `8080` or `true` as text, and some tools quote every value. */
function quotingFix(expected: string, found: unknown): string {
  if (expected === 'string' && ['number', 'boolean'].includes(typeof found)) return ' Put it in quotes.';

  const isQuoted = typeof found === 'string' && /^(-?[\d.]+|true|false)$/.test(found);
  return isQuoted && ['number', 'boolean'].includes(expected) ? ' Remove the quotes.' : '';
}

const plainWords: z.core.$ZodErrorMap = (issue) => {
  if (issue.code === 'invalid_value' && typeof issue.input === 'string') {
    return `unknown value "${issue.input}".\n${suggest(issue.input, issue.values.map(String), 'values')}`;
  }
  if (issue.code !== 'invalid_type') return undefined;
  if (issue.input === undefined) return `this is missing. Add it, of type ${issue.expected}.`;

  const found = JSON.stringify(issue.input).slice(0, 60);
  return `expected ${issue.expected}, but found ${found}.${quotingFix(issue.expected, issue.input)}`;
};

/** Checks a document against a schema; the error lists each problem with its place. */
export function validate<Schema extends z.ZodType>(document: Document, schema: Schema): z.output<Schema> {
  const result = schema.safeParse(document.value, { error: plainWords });
  if (result.success) return result.data;

  // Unknown keys are listed first: a misspelt key also causes a "missing" error, and explains it.
  const isKey = (issue: z.core.$ZodIssue) => Number(issue.code === 'unrecognized_keys');
  const issues = result.error.issues.toSorted((a, b) => isKey(b) - isKey(a));

  const problems = issues.slice(0, MOST_SHOWN).map((issue) => {
    const linePath = issue.code === 'unrecognized_keys' ? [...issue.path, issue.keys[0] ?? ''] : issue.path;
    return problemAt(document, issue.path, issue.message, linePath);
  });
  if (issues.length > MOST_SHOWN) problems.push(`… and ${issues.length - MOST_SHOWN} more.`);
  throw new InputError(problems.join('\n'));
}
