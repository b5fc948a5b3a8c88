import { uniq } from 'es-toolkit';
import { objectOf, textOf, textsWithin } from '../../base/json.js';
import { captured } from '../../base/lists.js';
import type { WatchedComponent } from '../../domain/setup.js';
import type { Transcript } from '../../domain/transcript.js';
import type { Dialect } from '../../runtime/agents/definition.js';
import type { ToolStep } from '../../runtime/agents/stream/reading.js';

export type Offer = NonNullable<WatchedComponent['offers']>[number];

/** The start of front matter and its fields, after any line number. Code mode gives its output as JSON. */
const FRONT_MATTER = /(?:^|")[ \d.:\t→|]*---\r?\n((?:.*\n){1,60}?)[ \d.:\t→|]*---/gm;
const NAME = /^(?: *\d+\W{1,2})?name: *["']?([^"'\r\n]+)/m;
const WRITES = /^(Write|Edit|write|edit|create|replace|write_file|apply_patch)$/;

/** The name that a skill or subagent gives itself, whether it is called by that, by its file or through its plugin. */
export function ownName(offers: Offer[], kind: Offer['kind'], called: string): string {
  const bare = called.replace(/^\/|^.*:/, '');
  const ofKind = offers.filter((offer) => offer.kind === kind);
  return (ofKind.find(({ name }) => name === bare) ?? ofKind.find(({ file }) => file === bare))?.name ?? bare;
}

function skillsRead({ tool, input, output }: ToolStep): string[] {
  const asked = textsWithin(input).join('\n');
  if (!asked.includes('SKILL.md') || WRITES.test(tool)) return [];

  const folders = captured(asked, /([\w.-]+)\/SKILL\.md/g);
  return captured(output.replaceAll('\\n', '\n'), FRONT_MATTER)
    .filter((fields) => fields.includes('description:'))
    .flatMap((fields, index) => NAME.exec(fields)?.[1]?.trim() ?? folders[index] ?? []);
}

function skillCalled({ input, status }: ToolStep): string[] {
  const { skill, name, command } = objectOf(input);
  return status === 'ok' ? [textOf(skill ?? name ?? command)] : [];
}

/** The skills that a step loaded: through the agent's tool for that, or by reading their files. */
export function skillsLoadedBy(step: ToolStep, dialect: Dialect, offers: Offer[]): string[] {
  const names = step.tool === dialect.skillTool ? skillCalled(step) : skillsRead(step);
  return names.map((name) => ownName(offers, 'skill', name));
}

/** The skills that an attempt loaded, in order of first use. */
export function skillsUsedIn(transcript: Transcript, dialect: Dialect, offers: Offer[]): string[] {
  const steps = transcript.filter((step) => step.type === 'tool').filter(({ status }) => status !== 'denied');
  return uniq(steps.flatMap((step) => skillsLoadedBy(step, dialect, offers)));
}
