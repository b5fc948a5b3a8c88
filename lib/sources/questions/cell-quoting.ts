import { escapeRegExp } from 'es-toolkit';

/**
 * Rewrites each quoted cell as CSV wants it. People and models write spaces around the quotes and `\"` inside them,
 * word processors curl them, and Excel keeps a number as text with `="007"`. A parser would take all of that for text.
 */
export function withPlainQuoting(text: string, delimiter: string): string {
  const divider = escapeRegExp(delimiter);
  const padding = String.raw`(?:(?!${divider})[^\S\r\n]){0,200}`;
  const forms = [
    String.raw`=?"(?<plain>[^"]*(?:""[^"]*)*)"`,
    String.raw`"(?<escaped>[^"\\\n]*(?:\\.[^"\\\n]*)*)"`,
    String.raw`[\u201C\u201E](?<curled>[^\u201C-\u201E\n]*)[\u201C\u201D]`,
  ];
  const cell = new RegExp(
    `(?<=^|${divider})${padding}(?:${forms.join('|')})${padding}(?=${divider}|$)`,
    'gm',
  );

  return text.replace(cell, (...match: unknown[]) => {
    const { plain, escaped, curled = '' } = match.at(-1) as Record<string, string | undefined>;
    return `"${plain ?? (escaped?.replaceAll('\\"', '"') ?? curled).replaceAll('"', '""')}"`;
  });
}
