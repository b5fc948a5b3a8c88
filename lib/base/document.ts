import * as jsonc from 'jsonc-parser';
import { InputError, messageOf } from './input-error.js';
import { displayPath, MAX_FILE_MB, MEGABYTE, readTextFile } from './text-file.js';

export type KeyPath = readonly PropertyKey[];

/** A parsed file that the user wrote. It can give the line of any value, for error messages. */
export interface Document {
  file: string;
  value: unknown;
  /** The line of the value at `path`, or of its nearest ancestor that exists. */
  lineOf(path: KeyPath): number | undefined;
}

const MAX_NESTING = 100;
const TOO_DEEP = `values nest deeper than ${MAX_NESTING} levels.`;

/** An environment variable such as `_JAVA_OPTIONS`, which begins with `_` but is not a comment key. */
const VARIABLE_NAME = /^_+[A-Z][A-Z\d_]*$/;

function isComment(key: string, value: unknown, parent: KeyPath): boolean {
  const isVariable = parent.at(-1) === 'env' && parent.length > 2 && VARIABLE_NAME.test(key);
  return key.startsWith('_') && !(isVariable && typeof value === 'string');
}

function withoutComments(value: unknown, file: string, path: KeyPath = []): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (path.length >= MAX_NESTING) throw new InputError(TOO_DEEP, { file });

  const cleaned = (entry: unknown, key: PropertyKey) => withoutComments(entry, file, [...path, key]);
  if (Array.isArray(value)) return value.map(cleaned);

  const kept = Object.entries(value).filter(([key, entry]) => !isComment(key, entry, path));
  return Object.fromEntries(kept.map(([key, entry]) => [key, cleaned(entry, key)]));
}

function locator(text: string, offsetOf: (path: (string | number)[]) => number | undefined, firstLine = 1) {
  return (path: KeyPath): number | undefined => {
    const keys = path.filter((key) => typeof key !== 'symbol');
    for (let length = keys.length; length >= 0; length--) {
      const offset = offsetOf(keys.slice(0, length));
      if (offset !== undefined) return lineAt(text, offset) + firstLine - 1;
    }
    return undefined;
  };
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

export const CODE_FENCE_FAULT = 'this is a Markdown code fence. Delete it, and the one at the end.';

export function isCodeFence(line: string): boolean {
  return line.startsWith('```');
}

/** Describes a code fence or no-break space that was pasted into a line, since a parser's own message would not. */
function pastingFault(text: string, offset: number): string | undefined {
  const line = text.split('\n')[lineAt(text, offset) - 1] ?? '';

  if (isCodeFence(line)) return CODE_FENCE_FAULT;
  if (/^ *\u00A0|^[^:]*:\u00A0|^\s*[\w"-]+\u00A0/.test(line)) {
    return 'this line has a no-break space, as text from a web page does. Type its spaces again.';
  }
  return undefined;
}

/** Rejects syntax errors and repeated keys, which jsonc-parser ignores, and nesting that could overflow its stack. */
function checkJson(text: string, file: string): void {
  const open: Set<string>[] = [];
  const fail = (message: string, offset: number): never => {
    throw new InputError(message, { file, line: lineAt(text, offset) });
  };
  const enter = (offset: number): void => {
    if (open.push(new Set()) > MAX_NESTING) fail(TOO_DEEP, offset);
  };

  const visitor: jsonc.JSONVisitor = {
    onObjectBegin: enter,
    onArrayBegin: enter,
    onObjectEnd: () => void open.pop(),
    onArrayEnd: () => void open.pop(),
    onObjectProperty(key, offset) {
      if (open.at(-1)?.has(key)) fail(`the key "${key}" appears twice. Remove or rename one.`, offset);
      if (!key.startsWith('_')) open.at(-1)?.add(key);
    },
    onError(code, offset) {
      const problem = jsonc.printParseErrorCode(code).replace(/(?<=.)[A-Z]/g, ' $&');
      const plainly = `this is not valid JSON: ${problem.toLowerCase()}. Fix the syntax here.`;
      fail(pastingFault(text, offset) ?? plainly, offset);
    },
  };
  jsonc.visit(text, visitor, { allowTrailingComma: true });
}

export function parseJsonDocument(text: string, file: string): Document {
  checkJson(text, file);

  const options = { allowTrailingComma: true };
  let tree: jsonc.Node | undefined;
  const offsetOf = (path: jsonc.JSONPath) => {
    tree ??= jsonc.parseTree(text, [], options);
    return tree && jsonc.findNodeAtLocation(tree, path)?.offset;
  };
  return {
    file,
    value: withoutComments(jsonc.parse(text, [], options), file),
    lineOf: locator(text, offsetOf),
  };
}

/** `firstLine` is where `text` begins in its file, for front matter. */
export async function parseYamlDocument(text: string, file: string, firstLine = 1): Promise<Document> {
  if (Buffer.byteLength(text) > MAX_FILE_MB.yaml * MEGABYTE) {
    const fix = `Split it, or write it as JSON, which may have ${MAX_FILE_MB.document} MB.`;
    throw new InputError(`this YAML is over the limit of ${MAX_FILE_MB.yaml} MB. ${fix}`, { file });
  }

  const yaml = await import('yaml');
  const parsed = yaml.parseDocument(text, { prettyErrors: false });

  const [error] = parsed.errors;
  if (error?.code === 'RESOURCE_EXHAUSTION') throw new InputError(TOO_DEEP, { file });
  if (error) {
    const line = lineAt(text, error.pos[0]) + firstLine - 1;
    const problem = pastingFault(text, error.pos[0]) ?? `this is not valid YAML: ${error.message}.`;
    throw new InputError(problem, { file, line });
  }

  let value: unknown;
  try {
    value = parsed.toJS();
  } catch (cause) {
    throw new InputError(`this is not valid YAML: ${messageOf(cause)}.`, { file });
  }

  const offsetOf = (path: (string | number)[]) => {
    const node = parsed.getIn(path, true);
    return yaml.isNode(node) ? node.range?.[0] : undefined;
  };
  return { file, value: withoutComments(value, file), lineOf: locator(text, offsetOf, firstLine) };
}

/** Reads YAML, or JSON with comments and trailing commas, by the file's extension. */
export async function readDocument(path: string): Promise<Document> {
  const text = await readTextFile(path);
  const file = displayPath(path);
  return /\.ya?ml$/i.test(path) ? parseYamlDocument(text, file) : parseJsonDocument(text, file);
}
