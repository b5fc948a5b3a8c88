/** Divides an agent's first request among the components of its set-up. */
import { posix } from 'node:path';
import { sumBy } from 'es-toolkit';
import { loadings, type Loads } from '../../domain/setup.js';
import { BYTES_PER_TOKEN } from '../../domain/usage.js';
import type { RunningServer } from '../../engine/cell/servers.js';
import type { ReadRequest } from '../../runtime/models/codec.js';
import type { Component } from '../../runtime/setup/component.js';
import { piecesOf } from '../../runtime/setup/marks.js';

/** A text counts as sent when this share of its longest pieces is there, or its opening is: an agent may cut it short. */
const ENOUGH = 0.5;
const SAMPLED = 20;
const LAST_PIECES = 3;
/** An agent may shorten a description, so a listing is found by this many characters of it. */
const OPENING_LENGTH = 60;
const LONGEST_LISTING = 300;

export interface Share {
  loads: Loads;
  /** In every call. */
  tokens: number;
  /** What more is sent once it is used. */
  tokens_when_used: number;
  /** The agent lists it to the model without its description. */
  name_only?: true;
  /** The agent leaves out its end. */
  cut_short?: true;
}

export const NOT_SENT: Readonly<Share> = { loads: 'never', tokens: 0, tokens_when_used: 0 };

const bytesOf = (text: string) => Buffer.byteLength(text);
const tokensOf = (bytes: number) => Math.ceil(bytes / BYTES_PER_TOKEN);
const sizeOfTool = (tool: object) => bytesOf(JSON.stringify(tool));
const plain = (name: string) => name.replace(/[^a-z\d]+/gi, '_');

export function tokensIn({ system, messages, tools }: ReadRequest): number {
  return tokensOf(bytesOf(system) + sumBy(messages, ({ text }) => bytesOf(text)) + sumBy(tools, sizeOfTool));
}

/** Each part of the request is given out once, so that a copy of a file is not counted as the file is. */
export class Attribution {
  private text: string;
  private readonly tools: Set<ReadRequest['tools'][number]>;

  constructor({ system, messages, tools }: ReadRequest) {
    this.text = [
      system,
      ...messages.map(({ text }) => text),
      ...tools.map(({ description }) => description),
    ].join('\n');
    this.tools = new Set(tools);
  }

  /** `expected` is how the agent's definition says that each loads. What the request shows overrides it. */
  ofComponents(expected: Map<Component, Loads>): Map<Component, Share> {
    const rank = (loads: Loads) => loadings.indexOf(loads);
    const inOrder = [...expected].sort(([, a], [, b]) => rank(a) - rank(b));
    const lackingEnd = new Set(
      inOrder.map(([component]) => component).filter(({ text }) => this.lacksEndOf(text)),
    );
    // A command of one line is listed by that line.
    const bodyOf = ({ text, listing }: Component) =>
      listing.includes(text.trim()) ? 0 : this.takeText(text);
    const bodies = new Map(inOrder.map(([component]) => [component, bodyOf(component)]));

    return new Map(
      inOrder.map(([component, loads]) => {
        const body = bodies.get(component) ?? 0;
        const described = this.takeListing(component);
        const named = described > 0 || loads === 'never' ? 0 : this.takeName(component);
        const listed = described + named;
        const seen = loadsSeen(component, loads, body, listed);
        const rest = seen === 'on_demand' ? bytesOf(component.text) : 0;
        const share: Share = {
          loads: seen,
          tokens: tokensOf(body + listed),
          tokens_when_used: tokensOf(rest),
        };
        if (named > 0 && piecesOf(component.listing.join('\n')).length > 0) share.name_only = true;
        if (body > 0 && lackingEnd.has(component)) share.cut_short = true;
        return [component, share];
      }),
    );
  }

  /** An agent sends a server's tools whole, or only their names until they are searched for. */
  ofServer({ name, instance }: RunningServer): Share {
    if (!instance) return NOT_SENT;

    const isOf = (sent: string, tool: string) =>
      plain(sent).includes(plain(name)) && plain(sent).endsWith(plain(tool));
    const sent = [...this.tools].filter((each) => instance.tools.some((tool) => isOf(each.name, tool.name)));
    for (const tool of sent) this.tools.delete(tool);

    const told = this.takeText(instance.client.getInstructions() ?? '');
    if (sent.length > 0)
      return { loads: 'always', tokens: tokensOf(told + sumBy(sent, sizeOfTool)), tokens_when_used: 0 };

    const named = this.takeLines(
      (line) => line.length < LONGEST_LISTING && instance.tools.some((tool) => isOf(line, tool.name)),
    );
    const whole = sumBy(instance.tools, ({ name: tool, description, inputSchema }) =>
      sizeOfTool({ tool, description, inputSchema }),
    );
    return { loads: 'on_demand', tokens: tokensOf(told + named), tokens_when_used: tokensOf(whole) };
  }

  /** The tokens of each match of a global pattern. */
  takeMatches(pattern: RegExp): number {
    const before = bytesOf(this.text);
    this.text = this.text.replace(pattern, '');
    return tokensOf(before - bytesOf(this.text));
  }

  private lacksEndOf(text: string): boolean {
    const pieces = piecesOf(text.replace(/<!--[^]*?-->/g, ''));
    return pieces.length > SAMPLED && !pieces.slice(-LAST_PIECES).some((piece) => this.text.includes(piece));
  }

  /** The bytes of a text that were sent: none, unless it was sent as a whole or cut short. */
  private takeText(text: string): number {
    const pieces = piecesOf(text);
    const shareOf = (some: string[]) =>
      some.filter((piece) => this.text.includes(piece)).length / some.length;
    const longest = pieces.toSorted((a, b) => b.length - a.length).slice(0, SAMPLED);
    if (pieces.length === 0 || (shareOf(longest) <= ENOUGH && shareOf(pieces.slice(0, SAMPLED)) < 1))
      return 0;

    const sent = text
      .split('\n')
      .filter((line) => piecesOf(line).every((piece) => this.text.includes(piece)));
    for (const piece of pieces) this.text = this.text.replace(piece, '');
    return bytesOf(sent.join('\n'));
  }

  /** The lines that list a component by its description. */
  private takeListing({ listing }: Component): number {
    const openings = piecesOf(listing.join('\n')).map((piece) => piece.slice(0, OPENING_LENGTH));
    return sumBy(openings, (opening) => this.takeLines((line) => line.includes(opening), 1));
  }

  /** The line that lists it by name. A command in a folder is `folder:name`. */
  private takeName({ name, kind }: Component): number {
    if (!['skill', 'command', 'subagent'].includes(kind)) return 0;

    const within = kind === 'command' ? name.replace(/.*?\/commands\//, '') : posix.basename(name);
    const entry = `- ${within.replace(/\.md$/, '').replaceAll('/', ':')}`;
    return this.takeLines(
      (line) => line === entry || line.startsWith(`${entry}:`) || line.startsWith(`${entry} (`),
      1,
    );
  }

  private takeLines(isWanted: (line: string) => boolean, most = Infinity): number {
    const before = bytesOf(this.text);
    const rest: string[] = [];
    let taken = 0;

    for (const line of this.text.split('\n')) {
      if (taken < most && isWanted(line)) taken++;
      else rest.push(line);
    }
    this.text = rest.join('\n');
    return before - bytesOf(this.text);
  }
}

function loadsSeen({ kind, text }: Component, expected: Loads, body: number, listed: number): Loads {
  if (body > 0) return 'always';
  if (listed > 0) return 'on_demand';
  const isMissing = kind === 'instructions' && expected === 'always' && piecesOf(text).length > 0;
  return isMissing ? 'never' : expected;
}
