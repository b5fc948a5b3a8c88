import * as jsonc from 'jsonc-parser';
import { parse, stringify } from 'smol-toml';
import { lineAt } from '../../base/document.js';
import { InputError } from '../../base/input-error.js';
import { objectOf, type JsonObject } from '../../base/json.js';
import { parseTomlDocument } from '../../base/toml.js';

export type KeyPath = (string | number)[];

const JSON_OPTIONS = { allowTrailingComma: true };

export function valueAt(value: unknown, at: KeyPath): unknown {
  return at.reduce<unknown>(
    (inner, key) => (inner && typeof inner === 'object' ? Reflect.get(inner, key) : undefined),
    value,
  );
}

/** An agent's own JSON or TOML file. Unlike Assay's files it may have any keys. */
export class ConfigFile {
  readonly value: JsonObject;
  private readonly isToml: boolean;

  /** Throws an `InputError` for a text that does not parse. */
  constructor(
    readonly path: string,
    readonly text: string,
  ) {
    this.isToml = path.endsWith('.toml');
    this.value = this.isToml ? objectOf(parseTomlDocument(text, path).value) : this.parseJson();
  }

  /** Where it uses what plain JSON lacks: a comment or a trailing comma. */
  laxLine(): number | undefined {
    const errors: jsonc.ParseError[] = [];
    jsonc.parse(this.text, errors, { disallowComments: true, allowEmptyContent: true });
    return errors[0] && lineAt(this.text, errors[0].offset);
  }

  lineOf(at: KeyPath): number {
    if (this.isToml) return parseTomlDocument(this.text, this.path).lineOf(at) ?? 1;

    const tree = jsonc.parseTree(this.text, [], JSON_OPTIONS);
    return lineAt(this.text, (tree && jsonc.findNodeAtLocation(tree, at)?.offset) ?? 0);
  }

  /** The text with one value replaced, or removed when `value` is undefined. */
  withValue(at: KeyPath, value: unknown): string {
    if (!this.isToml) return jsonc.applyEdits(this.text, jsonc.modify(this.text, at, value, {}));

    const copy = parse(this.text);
    const holder = valueAt(copy, at.slice(0, -1)) as object;
    const key = at.at(-1) ?? '';
    if (value !== undefined) Reflect.set(holder, key, value);
    else if (Array.isArray(holder)) holder.splice(Number(key), 1);
    else Reflect.deleteProperty(holder, key);
    return stringify(copy);
  }

  private parseJson(): JsonObject {
    const errors: jsonc.ParseError[] = [];
    const value: unknown = jsonc.parse(this.text, errors, { ...JSON_OPTIONS, allowEmptyContent: true });
    if (!errors[0]) return objectOf(value);

    const place = { file: this.path, line: lineAt(this.text, errors[0].offset) };
    throw new InputError('this is not valid JSON. Fix the syntax here.', place);
  }
}
