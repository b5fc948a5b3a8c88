import { posix } from 'node:path';
import type { ReadRequest } from '../codec.js';
import type { Message, ToolDefinition } from '../conversation.js';
import { keywordsIn, linesIn, rank, type Line } from './evidence.js';
import { listingFor, type OfflineListing } from './listing.js';
import { readQuestion, type ParsedQuestion } from './question.js';
import { definitionIn, shortAnswer } from './short-answer.js';
import {
  builtIn,
  globCall,
  grepCall,
  readCall,
  searchCall,
  searchTool,
  shellGrepCall,
  type Call,
} from './tools.js';

const QUOTED_LINES = 8;
const LONGEST_QUOTE = 200;
const ABSTENTION = 'I could not find it. As far as I can tell, it does not exist.';
const WORKING_DIRECTORY = /(?:working directory: |<cwd>)(\/[^\n<]*)/i;

/** The grep pattern: any identifier, if the question has some. Plain words are too common, so a line must have two. */
function patternFor({ identifiers, keywords }: ParsedQuestion): string {
  const anyOf = (words: string[]) => words.map((word) => word.replaceAll('.', '\\.')).join('|');

  if (identifiers.length > 0) return anyOf(identifiers);
  return keywords.length > 1 ? `(${anyOf(keywords)}).+(${anyOf(keywords)})` : anyOf(keywords);
}

/** The working directory in the system prompt. Agents whose tools take only absolute paths state it there. */
function directoryOf({ system }: ReadRequest): string {
  return WORKING_DIRECTORY.exec(system)?.[1]?.trimEnd() ?? '.';
}

function resultsOf(messages: Message[]) {
  return messages.filter((message) => message.role === 'tool').filter((result) => !result.isError);
}

function relativeTo(directory: string, output: string): string {
  return directory === '.' ? output : output.replaceAll(`${directory}/`, '');
}

/** A search's own remarks, such as "no matches for x", belong to no file and are left out. */
function matchesIn(output: string, directory: string): Line[] {
  return linesIn(relativeTo(directory, output)).filter(({ path }) => path !== null);
}

/** The searches to make, in order: the backend's, then grep. A shell is used only when neither is offered. */
function searchesFor({ tools }: ReadRequest, question: ParsedQuestion): Call[] {
  const [backend, grep, shell] = [searchTool(tools), builtIn(tools, 'grep'), builtIn(tools, 'shell')];
  const query = [...question.identifiers, ...question.keywords.slice(question.identifiers.length)].join(' ');
  const searches = [backend && searchCall(backend, query), grep && grepCall(grep, patternFor(question))];

  const offered = searches.filter((call) => call !== undefined);
  return offered.length === 0 && shell ? [shellGrepCall(shell, patternFor(question))] : offered;
}

/**
 * Whether the best line supports an answer: it has one of the question's identifiers or, if there
 * are none, two keywords.
 */
function isSupported(best: Line | undefined, question: ParsedQuestion): boolean {
  if (!best) return false;

  const found = keywordsIn(best, question);
  if (question.identifiers.length === 0) return found.length >= Math.min(2, question.keywords.length);
  return question.identifiers.some((name) => found.includes(name.toLowerCase()));
}

function quote({ path, number, text }: Line): string {
  const place = [path, path && number].filter(Boolean).join(':');
  return `${place ? `${place}: ` : ''}${text.trim().slice(0, LONGEST_QUOTE)}`;
}

function isUnused({ messages }: ReadRequest, name: string): boolean {
  return !messages.some(
    (message) => message.role === 'assistant' && message.toolCalls.some((call) => call.name === name),
  );
}

/** The call that reads `file`, unless no tool reads or a file has been read. */
function reading(request: ReadRequest, file: string | undefined): Call | undefined {
  const read = builtIn(request.tools, 'read');
  if (!read || !file || !isUnused(request, read.name)) return undefined;
  return readCall(read, posix.isAbsolute(file) ? file : posix.join(directoryOf(request), file));
}

function outputsOf(request: ReadRequest, kind: 'read' | 'glob'): string[] {
  const tool = builtIn(request.tools, kind);
  return resultsOf(request.messages).flatMap(({ name, text }) => (name === tool?.name ? [text] : []));
}

function linesRead(request: ReadRequest, file: string | undefined): Line[] {
  return outputsOf(request, 'read').flatMap((text) => linesIn(text, file));
}

function answerByListing(request: ReadRequest, glob: ToolDefinition, listing: OfflineListing): Call | string {
  if (isUnused(request, glob.name)) return globCall(glob, listing.glob);

  const read = reading(request, listing.file);
  if (read) return read;

  const paths = outputsOf(request, 'glob')
    .flatMap((text) => relativeTo(directoryOf(request), text).split('\n'))
    .map((line) => posix.normalize(line.trim()))
    .filter((path) => posix.extname(path) === posix.extname(listing.glob));
  return listing.choose(paths, linesRead(request, listing.file)).join('\n') || ABSTENTION;
}

/**
 * Only the lines of the file that the question names, if they support an answer. Identifiers must match in case there.
 */
function narrowed(ranked: Line[], question: ParsedQuestion): Line[] {
  const { file, identifiers } = question;
  const hasName = (text: string) =>
    identifiers.length === 0 || identifiers.some((name) => text.includes(name));

  const own = ranked.filter(({ path, text }) => path === file && hasName(text));
  return isSupported(own[0], question) ? own : ranked;
}

function answerBySearching(request: ReadRequest, question: ParsedQuestion): Call | string {
  if (question.keywords.length === 0) return ABSTENTION;

  const search = searchesFor(request, question).find((call) => isUnused(request, call.name));
  if (search) return search;

  const searched = resultsOf(request.messages)
    .filter(({ name }) => name !== builtIn(request.tools, 'read')?.name)
    .flatMap(({ text }) => matchesIn(text, directoryOf(request)));
  const seen = [...linesIn(question.context), ...searched];
  const found = rank(seen, question);

  const file =
    question.file ??
    definitionIn(seen, question)?.path ??
    (isSupported(found[0], question) ? found[0]?.path : null) ??
    question.identifiers.find((name) => /\.\w+$/.test(name));
  const read = reading(request, file);
  if (read) return read;

  const short = shortAnswer(question, seen, linesRead(request, file));
  if (short) return short;

  const best = narrowed(rank([...found, ...linesRead(request, file)], question), question);
  return isSupported(best[0], question) ? best.slice(0, QUOTED_LINES).map(quote).join('\n') : ABSTENTION;
}

/**
 * The offline model's next move, as a function of the conversation alone:
 * search with each tool once, read the best file, then quote the best lines. Asked for files, it lists them, and
 * asked for only a value, a path or a table's entry, it gives that.
 */
export function decide(request: ReadRequest): Call | string {
  const question = readQuestion(request.messages);
  if (question.wantsOneWord) return 'OK';

  const [glob, listing] = [builtIn(request.tools, 'glob'), listingFor(question)];
  return glob && listing ? answerByListing(request, glob, listing) : answerBySearching(request, question);
}
