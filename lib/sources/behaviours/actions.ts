import { objectOf, textOf, textsWithin } from '../../base/json.js';
import { loadSyntax, type ReadSyntax } from '../../base/syntax.js';
import type { Transcript } from '../../domain/transcript.js';
import type { Dialect } from '../../runtime/agents/definition.js';
import { CODE_TOOL } from '../../runtime/agents/kinds/codex/sent-steps.js';
import { subagentNamedBy, type ToolStep } from '../../runtime/agents/stream/reading.js';
import { callsInScript } from './code-mode.js';
import { isEditingCall, isEditingCommand, type Changed } from './edits.js';
import { commandsOf, type Known } from './shell.js';
import { ownName, skillsLoadedBy, type Offer } from './skills-used.js';

/** One thing that an agent did, in the same terms for every agent. A call of the shell is followed by its commands. */
export interface Action {
  kind: 'tool' | 'ran' | 'skill' | 'subagent';
  /** Every name that a condition may match it by. Null for a command whose text is not known. */
  names: string[] | null;
  input: unknown;
  succeeded: Known;
  isEdit?: boolean;
}

export interface ActionContext {
  dialect: Dialect;
  offers: Offer[];
  changed: Changed;
}

/** The commands with which an agent that has no tools for it reads and searches. */
const STAND_INS = {
  Glob: /^(ls|find|fd|rg .*--files)(\s|$)/,
  Grep: /^(rg|e?grep|git grep) /,
  Read: /^(cat|head|tail|nl|sed -n) /,
};

const isPatch = (input: unknown) =>
  'paths' in objectOf(input) || textsWithin(input).some((text) => text.startsWith('*** Begin Patch'));

function toolNames({ tool, input }: ToolStep, { skillTool, subagentTool }: Dialect): string[] {
  const own = tool.replace(/^(functions|collaboration)__/, '');
  if (own === skillTool) return ['Skill', own];
  if (own === subagentTool) return ['Agent', own];
  return own === 'Edit' && isPatch(input) ? ['Edit', 'Write'] : [own];
}

function shellActions(readSyntax: ReadSyntax, step: ToolStep, { dialect, changed }: ActionContext): Action[] {
  const { input, output, status } = step;
  const { command, cmd, chars, shellId } = objectOf(input);
  // Typing into a running shell, or reading from one, is not a new command.
  if ((chars ?? shellId) !== undefined && command === undefined) return [];

  const line = textOf(command ?? cmd);
  const succeeded = status === 'ok' && (dialect.succeeded ? dialect.succeeded(step) : true);
  const call: Action = { kind: 'tool', names: ['Bash'], input, succeeded };
  if (line === '') return [call, { kind: 'ran', names: null, input, succeeded }];

  const readsByShell = dialect.builtins.Read.some((name) => dialect.builtins.Bash.includes(name));
  const commands = commandsOf(readSyntax, line, succeeded, output).flatMap((each): Action[] => {
    const names = each.spellings.map((words) => words.join(' '));
    const text = names.at(-1) ?? '';
    const ran: Action = {
      kind: 'ran',
      names,
      input: text,
      succeeded: each.succeeded,
      isEdit: isEditingCommand(each, changed),
    };
    const [tool] = Object.entries(STAND_INS).find(([, pattern]) => pattern.test(text)) ?? [];
    return tool && readsByShell && !ran.isEdit ? [ran, { ...ran, kind: 'tool', names: [tool] }] : [ran];
  });
  return [call, ...commands];
}

function toolActions(step: ToolStep, { dialect, offers, changed }: ActionContext): Action[] {
  const { input } = step;
  const names = toolNames(step, dialect);
  const succeeded = step.status === 'ok';
  const isEdit = succeeded && /^(Edit|Write|NotebookEdit)$/.test(step.tool) && isEditingCall(input, changed);

  const call: Action = { kind: 'tool', names, input, succeeded, isEdit };
  if (names[0] !== 'Agent' || !succeeded) return [call];
  return [call, { ...call, kind: 'subagent', names: [ownName(offers, 'subagent', subagentNamedBy(input))] }];
}

/** What an attempt did, subagents included. A call that was denied did nothing. */
export async function actionsOf(transcript: Transcript, context: ActionContext): Promise<Action[]> {
  const readSyntax = await loadSyntax();

  return transcript.flatMap((step) => {
    if (step.type !== 'tool' || step.status === 'denied') return [];

    const calls = CODE_TOOL.test(step.tool) ? callsInScript(readSyntax, step) : [step];
    const skills = skillsLoadedBy(step, context.dialect, context.offers);
    return [
      ...calls.flatMap((call) =>
        call.tool === 'Bash' ? shellActions(readSyntax, call, context) : toolActions(call, context),
      ),
      ...skills.map((name): Action => ({ kind: 'skill', names: [name], input: step.input, succeeded: true })),
    ];
  });
}
