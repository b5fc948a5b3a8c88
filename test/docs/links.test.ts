import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { lexer, marked } from 'marked';
import { packagePath } from '../../lib/base/package-paths.js';
import { parseMarkdown } from '../../lib/operations/generate-questions/markdown.js';

const manual = readdirSync(packagePath('docs'), { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.md'))
  .map((name) => join('docs', name));

const read = (page: string) => readFileSync(packagePath(page), 'utf8');

function relativeLinksOf(page: string): string[] {
  const links: string[] = [];

  void marked.walkTokens(lexer(read(page)), (token) => {
    if (token.type === 'link' || token.type === 'image') links.push(String(token.href));
  });
  return links.filter((link) => !/^\w+:/.test(link));
}

/** The anchors that GitHub makes of a page's headings. */
function anchorsOf(page: string): string[] {
  return parseMarkdown(read(page)).headings.map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

function leadsSomewhere(page: string, link: string): boolean {
  const [path, anchor] = link.split('#').map(decodeURIComponent);
  const target = path ? join(dirname(page), path) : page;
  if (!existsSync(packagePath(target))) return false;

  return anchor === undefined || anchorsOf(target).includes(anchor);
}

test('every relative link in the manual leads to a file, and to a heading that it has', () => {
  const links = ['README.md', 'CONTRIBUTING.md', ...manual].flatMap((page) =>
    relativeLinksOf(page).map((link) => ({ page, link })),
  );

  expect(links.length).toBeGreaterThan(manual.length);
  expect(links.filter(({ page, link }) => !leadsSomewhere(page, link))).toEqual([]);
});
