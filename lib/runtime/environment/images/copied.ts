import { posix } from 'node:path';
import { captured } from '../../../base/lists.js';
import { globMatcher } from '../../sandbox/exclusions.js';

const COPY = /^\s*(?:COPY|ADD)\s+(.*)/gim;
const MOUNTS_CONTEXT = /^\s*RUN\s.*--mount=(?!\S*(type=(cache|secret|ssh|tmpfs)|from=))/im;

function sourcesOf(instruction: string): string[] {
  if (/(^|\s)--from=|<</.test(instruction)) return [];

  const rest = instruction.replace(/^(--\S+\s+)*/, '').trim();
  const words = rest.startsWith('[') ? captured(rest, /"([^"]*)"/g) : rest.split(/\s+/);
  return words.slice(0, -1).map((word) => posix.join('.', word.replaceAll('"', ''), '.'));
}

/** Matches the paths in a build's context that a Dockerfile may take. Where that cannot be told, it matches all. */
export function copiedBy(dockerfile: string): (path: string) => boolean {
  const text = dockerfile.replace(/\\\s*\n/g, ' ');
  const sources = captured(text, COPY).flatMap(sourcesOf);

  const takesAll =
    MOUNTS_CONTEXT.test(text) || sources.some((source) => source === '.' || source.includes('$'));
  return takesAll ? () => true : globMatcher([...sources, '.dockerignore']);
}
