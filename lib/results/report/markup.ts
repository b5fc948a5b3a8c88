import { printable } from './printable.js';

/** HTML or XML that is safe to output as it is. Plain strings are always escaped, so no caller can forget to. */
export class Markup {
  constructor(readonly source: string) {}
}

export type Child = Markup | string | null | undefined | false | Child[];
type Attributes = Record<string, string | number | undefined>;

const EMPTY_IN_HTML = new Set(['meta', 'link']);
const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

/** Escapes text for HTML or XML. XML forbids U+FFFE and U+FFFF even as entities, so they become U+FFFD. */
function escaped(text: string): string {
  return printable(text).replace(/[&<>"\uFFFE\uFFFF]/g, (character) => ENTITIES[character] ?? '\uFFFD');
}

function sourceOf(child: Child): string {
  if (Array.isArray(child)) return child.map(sourceOf).join('');
  if (child instanceof Markup) return child.source;
  return typeof child === 'string' ? escaped(child) : '';
}

function attribute([name, value]: [string, Attributes[string]]): string {
  if (value === undefined) return '';
  return ` ${name}="${typeof value === 'number' ? Number(value.toFixed(3)) : escaped(value)}"`;
}

export function tag(name: string, attributes: Attributes = {}, ...children: Child[]): Markup {
  const opening = `<${name}${Object.entries(attributes).map(attribute).join('')}>`;
  return new Markup(EMPTY_IN_HTML.has(name) ? opening : `${opening}${sourceOf(children)}</${name}>`);
}

export function xmlFile(root: Markup): string {
  return `<?xml version="1.0" encoding="UTF-8"?>\n${root.source}\n`;
}
