const TOKEN = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|True|False|None/gs;
const ESCAPE = /\\(?:x(\w{2})|u(\w{4})|U(\w{8})|(.))/gs;
const KEYWORDS: Record<string, string> = { True: 'true', False: 'false', None: 'null' };
const ESCAPED: Record<string, string> = { n: '\n', r: '\r', t: '\t', '\\': '\\', "'": "'", '"': '"' };

function unescaped(escape: string, x?: string, u?: string, wide?: string, character = ''): string {
  const hex = x ?? u ?? wide;
  return hex === undefined ? (ESCAPED[character] ?? escape) : String.fromCodePoint(Number.parseInt(hex, 16));
}

/** Reads what Python's `repr` writes for dicts, lists, strings, numbers and constants. */
export function parsePythonLiteral(text: string): unknown {
  const toJson = (token: string) =>
    KEYWORDS[token] ?? JSON.stringify(token.slice(1, -1).replace(ESCAPE, unescaped));
  return JSON.parse(text.replace(TOKEN, toJson));
}
