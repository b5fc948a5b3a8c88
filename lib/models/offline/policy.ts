import { posix } from 'node:path';
import type { ReadRequest } from '../codec.js';
import type { Message } from '../conversation.js';
import { keywordsIn, linesIn, rank, type Line } from './evidence.js';
import { readQuestion, type Question } from './question.js';
import { builtIn, grepCall, readCall, searchCall, searchTool, shellGrepCall, type Call } from './tools.js';

const QUOTED_LINES = 8;
const LONGEST_QUOTE = 200;
const ABSTENTION = 'I could not find it. As far as I can tell, it does not exist.';
const WORKING_DIRECTORY = /(?:working directory: |<cwd>)(\/[^\s<]*)/i;

/** Names from code are searched for alone. Plain words are too common for that, so a line must have two. */
function patternFor({ identifiers, keywords }: Question): string {
  const anyOf = (words: string[]) => words.map((word) => word.replaceAll('.', '\\.')).join('|');

  if (identifiers.length > 0) return anyOf(identifiers);
  return keywords.length > 1 ? `(${anyOf(keywords)}).+(${anyOf(keywords)})` : anyOf(keywords);
}

/** Some agents' tools take only absolute paths, and those agents say where they are. */
function directoryOf({ system }: ReadRequest): string {
  return WORKING_DIRECTORY.exec(system)?.[1] ?? '.';
}

function resultsOf(messages: Message[]) {
  return messages.filter((message) => message.role === 'tool').filter((result) => !result.isError);
}

/** A search's own remarks, such as "no matches for x", belong to no file and are left out. */
function matchesIn(output: string, directory: string): Line[] {
  const relative = directory === '.' ? output : output.replaceAll(`${directory}/`, '');
  return linesIn(relative).filter(({ path }) => path !== null);
}

/** The searches to make, in order: the backend's, then text search, with a shell standing in when it is all there is. */
function searchesFor({ tools }: ReadRequest, question: Question): Call[] {
  const [backend, grep, shell] = [searchTool(tools), builtIn(tools, 'grep'), builtIn(tools, 'shell')];
  const query = [...question.identifiers, ...question.keywords.slice(question.identifiers.length)].join(' ');
  const searches = [backend && searchCall(backend, query), grep && grepCall(grep, patternFor(question))];

  const offered = searches.filter((call) => call !== undefined);
  return offered.length === 0 && shell ? [shellGrepCall(shell, patternFor(question))] : offered;
}

/** A question that names something from code needs that name. Any other needs two of its words on one line. */
function isSupported(best: Line | undefined, question: Question): boolean {
  if (!best) return false;

  const found = keywordsIn(best, question);
  if (question.identifiers.length === 0) return found.length >= Math.min(2, question.keywords.length);
  return question.identifiers.some((name) => found.includes(name.toLowerCase()));
}

function quote({ path, number, text }: Line): string {
  const place = [path, path && number].filter(Boolean).join(':');
  return `${place ? `${place}: ` : ''}${text.trim().slice(0, LONGEST_QUOTE)}`;
}

/**
 * The offline model's next move, as a function of the conversation alone:
 * search with each tool once, read the best file, then quote the best lines.
 */
export function decide(request: ReadRequest): Call | string {
  const question = readQuestion(request.messages);
  if (question.wantsOneWord) return 'OK';
  if (question.keywords.length === 0) return ABSTENTION;

  const called = request.messages.flatMap((message) =>
    message.role === 'assistant' ? message.toolCalls : [],
  );
  const isUnused = (name: string) => !called.some((call) => call.name === name);
  const search = searchesFor(request, question).find((call) => isUnused(call.name));
  if (search) return search;

  const directory = directoryOf(request);
  const read = builtIn(request.tools, 'read');
  const results = resultsOf(request.messages);
  const searched = results
    .filter(({ name }) => name !== read?.name)
    .flatMap(({ text }) => matchesIn(text, directory));
  const found = rank([...linesIn(question.context), ...searched], question);

  const file =
    (isSupported(found[0], question) ? found[0]?.path : null) ??
    question.identifiers.find((name) => /\.\w+$/.test(name));
  if (read && file && isUnused(read.name))
    return readCall(read, posix.isAbsolute(file) ? file : posix.join(directory, file));

  const opened = results.filter(({ name }) => name === read?.name).flatMap(({ text }) => linesIn(text, file));
  const best = rank([...found, ...opened], question);
  return isSupported(best[0], question) ? best.slice(0, QUOTED_LINES).map(quote).join('\n') : ABSTENTION;
}
