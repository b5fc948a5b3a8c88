import { childrenOf, fieldOf, type ReadSyntax, type SyntaxNode } from '../../base/syntax.js';
import { spellingsOf } from './launchers.js';

/** Null when it cannot be told. */
export type Known = boolean | null;

export interface SimpleCommand {
  /** Its words, with and without each launcher. The last is the program that does the work. */
  spellings: string[][];
  succeeded: Known;
  /** The files that its output is redirected to. */
  outputs: string[];
  /** Its here-document. */
  script: string;
}

const SEQUENCES = ['program', 'subshell', 'compound_statement'];
const SHELL = /^(ba|z|da)?sh$/;
const CANNOT_FAIL = /^(echo|printf|true|:)(\s|$)/;
const NOT_FOUND =
  /^\S*sh: (?:(?:line )?\d+: )?(?:command not found: (\S+)|(\S+): (?:command )?not found)\s*$/gm;

const partsOf = (node: SyntaxNode) => childrenOf(node).filter(({ type }) => type !== 'comment');

/** A word as the program gets it. Expansions stay as they are written. */
function unquoted(node: SyntaxNode): string {
  const { type, text } = node;
  if (type === 'raw_string') return text.slice(1, -1);
  if (type === 'ansi_c_string')
    return text.slice(2, -1).replace(/\\(.)/g, (_all, code: string) => (code === 'n' ? '\n' : code));
  if (type === 'string') return text.slice(1, -1).replace(/\\([$`"\\])/g, '$1');
  if (type === 'concatenation' || type === 'command_name') return childrenOf(node).map(unquoted).join('');
  return type === 'word' ? text.replace(/\\(.)/gs, '$1') : text;
}

/** The line that a command such as `bash -lc` or `eval` runs. */
function innerLine([program = '', ...args]: string[]): string | undefined {
  if (program === 'eval') return args.join(' ');
  const flag = SHELL.test(program) ? args.findIndex((word) => /^-[a-z]*c[a-z]*$/.test(word)) : -1;
  return flag < 0 ? undefined : args[flag + 1];
}

/** Lists a line's simple commands in order, and works out from the line's status which of them succeeded. */
class LineReader {
  readonly commands: SimpleCommand[] = [];
  /** The shell's options, once `set` has switched them on. */
  private pipefail = false;
  private errexit = false;

  constructor(private readonly readSyntax: ReadSyntax) {}

  readLine(line: string, status: Known): void {
    this.readSyntax('line.sh', line, (root) => this.read(root, status));
  }

  private read(node: SyntaxNode | undefined, status: Known): void {
    if (!node) return;
    const { type } = node;
    const parts = partsOf(node);

    if (type === 'command') this.readCommand(node, status);
    else if (type === 'list') this.readList(node, status);
    else if (type === 'redirected_statement') this.readRedirected(parts, status);
    else if (type === 'negated_command') this.read(parts[0], status === null ? null : !status);
    else if (type === 'pipeline') this.readInTurn(parts, status, () => this.pipefail);
    else if (SEQUENCES.includes(type)) this.readInTurn(parts, status, () => this.errexit);
    else for (const part of parts) this.read(part, null);
  }

  /**
   * Reads a sequence or a pipeline, whose status is that of its last part. Under `errexit` or `pipefail`, success means
   * that every part succeeded, and failure does not show which one failed.
   */
  private readInTurn(parts: SyntaxNode[], status: Known, showsFailures: () => boolean): void {
    for (const part of parts) {
      const isLast = part === parts.at(-1);
      const hasThisStatus = parts.length === 1 || (showsFailures() ? status === true : isLast);
      this.read(part, hasThisStatus && part.nextSibling?.type !== '&' ? status : null);
    }
  }

  /** When `a && b` fails, `b` did not succeed, whether or not it ran. */
  private readList(node: SyntaxNode, status: Known): void {
    const parts = partsOf(node);
    const [left, right] = [parts[0], parts.at(-1)];

    if (node.children.some((child) => child?.type === '||')) {
      const keepsFailure = /^(exit\s+[1-9$]|false$)/.test(right?.text ?? '');
      this.read(left, keepsFailure || status === false ? status : null);
      this.read(right, status === false ? false : null);
    } else {
      this.read(left, status === true || CANNOT_FAIL.test(right?.text ?? '') ? status : null);
      this.read(right, status);
    }
  }

  private readRedirected([body, ...redirects]: SyntaxNode[], status: Known): void {
    // What follows a here-document on its first line is parsed as a part of it.
    const inner = redirects.flatMap((node) => (node.type === 'heredoc_redirect' ? childrenOf(node) : node));
    const following = inner.filter(({ type }) => !/redirect$|^heredoc_/.test(type));
    this.read(body, following.length > 0 ? null : status);

    const command = this.commands.at(-1);
    for (const node of inner) {
      const target =
        node.type === 'file_redirect' && /^[\d&]?>[^&]/.test(node.text) && fieldOf(node, 'destination');
      if (target) command?.outputs.push(unquoted(target));
      if (command && node.type === 'heredoc_body') command.script = node.text;
    }
    const [program = '', ...args] = command?.spellings.at(-1) ?? [];
    if (command?.script && SHELL.test(program) && args.length === 0)
      this.readLine(command.script, command.succeeded);
    for (const node of following) this.read(node, status);
  }

  private readCommand(node: SyntaxNode, status: Known): void {
    const parts = childrenOf(node);
    const words = parts.filter(({ type }) => !/assignment$|redirect$/.test(type)).map(unquoted);
    for (const part of parts) this.read(part, null);

    if (words[0] === 'set') {
      this.pipefail ||= words.includes('pipefail');
      this.errexit ||= words.some((word) => /^-[a-z]*e/.test(word));
    }
    const spellings = spellingsOf(words);
    const line = innerLine(spellings.at(-1) ?? []);
    if (line === undefined) this.add(spellings, status);
    else this.readLine(line, status);

    const exec = words[0] === 'find' ? words.findIndex((word) => /^-exec(dir)?$/.test(word)) : -1;
    if (exec > 0) this.add(spellingsOf(words.slice(exec + 1)), null);
  }

  private add(spellings: string[][], succeeded: Known): void {
    this.commands.push({ spellings, succeeded, outputs: [], script: '' });
  }
}

/** Marks as failed the commands that the shell reported as not found, since a pipe may have hidden their status. */
function withMissingPrograms(commands: SimpleCommand[], output: string): SimpleCommand[] {
  const runs = ({ spellings }: SimpleCommand, name: string) =>
    spellings.some(([program]) => program === name);
  const missing = [...output.matchAll(NOT_FOUND)].map((match) => match[1] ?? match[2] ?? '');
  const isInScript = missing.some((name) => !commands.some((command) => runs(command, name)));

  // A missing program that the line does not name was called by a script. If only one status is hidden, it is that script's.
  const hidden = commands.filter(
    ({ succeeded, spellings }) => succeeded === null && spellings[0]?.[0] !== 'cd',
  );
  return commands.map((command) => {
    const hasFailed =
      missing.some((name) => runs(command, name)) ||
      (isInScript && hidden.length === 1 && hidden[0] === command);
    return hasFailed ? { ...command, succeeded: false } : command;
  });
}

/** The simple commands of a line of shell that ended with `status` and printed `output`. */
export function commandsOf(
  readSyntax: ReadSyntax,
  line: string,
  status: Known,
  output: string,
): SimpleCommand[] {
  const reader = new LineReader(readSyntax);
  reader.readLine(line, status);
  return withMissingPrograms(reader.commands, output);
}
