import type { Token } from 'marked';
import * as z from 'zod';
import { InputError, listOf } from '../../../base/input-error.js';
import { readMarkdownFile } from '../../../base/markdown-file.js';
import { strictObject, validate } from '../../../base/validate.js';
import { identityFields, weightSchema } from './front-matter.js';
import { LEVELS, type Level } from './score.js';
import { sectionsOf, textOf, type MarkdownSection } from './sections.js';

const MOST_LINES = 200;
const EXAMPLE_HEADING = /^Example \d+ — (PASS|WARN|FAIL)\b/;
const EXAMPLE_PARTS = ['Artifact', 'Verdict', 'Reasoning'];

export interface Rubric {
  name: string;
  hardFailAt: Level;
  /** The required sections, which are what the judge reads. */
  text: string;
}

/** Gives what is wrong with a section's content, if anything is. */
type SectionRule = (blocks: Token[]) => string | undefined;

const needsText: SectionRule = (blocks) => (blocks.length > 0 ? undefined : 'it is empty. Add a paragraph.');

const needsList: SectionRule = (blocks) =>
  blocks.some(({ type }) => type === 'list') ? undefined : 'it has no list. Add at least one bullet.';

const needsLevels: SectionRule = (blocks) => {
  const table = textOf(blocks.filter(({ type }) => type === 'table'));
  const missing = LEVELS.filter((level) => !new RegExp(`^\\W*${level}\\W*\\|`, 'm').test(table));
  return missing.length === 0 ? undefined : `its table has no row for ${listOf(missing)}. Add one.`;
};

function examplesIn(blocks: Token[]): { heading: string; text: string }[] {
  const examples: { heading: string; text: string }[] = [];

  for (const block of blocks) {
    const current = examples.at(-1);
    if (block.type === 'heading' && block.depth === 3)
      examples.push({ heading: String(block.text), text: '' });
    else if (current) current.text += block.raw;
  }
  return examples;
}

const needsBalancedExamples: SectionRule = (blocks) => {
  const levels: string[] = [];

  for (const { heading, text } of examplesIn(blocks)) {
    const level = EXAMPLE_HEADING.exec(heading)?.[1];
    if (!level) return `write the heading "${heading}" as "Example 1 — PASS", with an em dash.`;

    const missing = EXAMPLE_PARTS.find((part) => !new RegExp(`${part}\\**:`).test(text));
    if (missing) return `"${heading}" has no ${missing}. Add a line that begins "**${missing}:**".`;
    levels.push(level);
  }

  const passes = levels.filter((level) => level === 'PASS').length;
  const fails = levels.filter((level) => level === 'FAIL').length;
  const counts = `it has ${passes} PASS and ${fails} FAIL examples`;
  if (passes === 0 || fails === 0) return `${counts}. Give at least one of each.`;
  if (passes !== fails && passes + fails >= 4)
    return `${counts}, which would sway the judge. Make them equal.`;
  return undefined;
};

const REQUIRED_SECTIONS: Record<string, SectionRule> = {
  Intent: needsText,
  Criteria: needsList,
  Grading: needsLevels,
  'Anti-patterns': needsList,
  'Few-Shot Examples': needsBalancedExamples,
};

function requiredSections(sections: MarkdownSection[], file: string): MarkdownSection[] {
  if (sections[0]?.depth !== 1) {
    throw new InputError('the title is missing. Begin the body with "# " and a title.', { file });
  }

  const order = `The sections are ${listOf(Object.keys(REQUIRED_SECTIONS))}, in that order.`;
  let previousLine = 0;

  return Object.entries(REQUIRED_SECTIONS).map(([title, rule]) => {
    const section = sections.find((found) => found.depth === 2 && found.title === title);
    if (!section) throw new InputError(`the section "## ${title}" is missing. ${order}`, { file });

    const problem = section.line < previousLine ? `it comes too early. ${order}` : rule(section.blocks);
    if (problem) throw new InputError(`section "${title}": ${problem}`, { file, line: section.line });
    previousLine = section.line;
    return section;
  });
}

export async function readRubric(path: string): Promise<Rubric> {
  const markdown = await readMarkdownFile(path);
  const { file } = markdown.frontMatter;
  const fields = validate(
    markdown.frontMatter,
    strictObject({
      ...identityFields(path),
      weight_default: weightSchema,
      hard_fail_threshold: z.enum(['FAIL', 'WARN']),
    }),
  );

  if (markdown.lineCount > MOST_LINES) {
    throw new InputError(
      `a rubric has at most ${MOST_LINES} lines, and this has ${markdown.lineCount}. Shorten it.`,
      { file },
    );
  }

  const sections = requiredSections(await sectionsOf(markdown), file);
  const text = sections.map(({ title, blocks }) => `## ${title}\n\n${textOf(blocks)}`).join('\n\n');
  return { name: fields.name, hardFailAt: fields.hard_fail_threshold, text };
}
