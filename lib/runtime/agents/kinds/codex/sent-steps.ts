import { objectOf, textOf } from '../../../../base/json.js';
import { captured } from '../../../../base/lists.js';
import type { Transcript } from '../../../../domain/transcript.js';
import type { ToolStep } from '../../stream/reading.js';

/** In code mode, the model writes JavaScript that calls the other tools, and runs it with this one. */
export const CODE_TOOL = /^(functions__)?exec$/;

const PRINTED = /^(functions__)?(exec_command|apply_patch|mcp__.*)$/;
/** These only go on with an earlier call. */
const FOLLOW_UP = /^(functions__)?(write_stdin|wait)$/;

function toolsCalledBy({ tool, input }: ToolStep): string[] {
  return CODE_TOOL.test(tool) ? captured(textOf(objectOf(input).input), /\btools\.(\w+)\(/g) : [tool];
}

/** Codex prints only commands, patches and servers' tools. Each other call is put after as many of those as came before it. */
export function withUnprintedCalls(printed: Transcript, sent: ToolStep[]): Transcript {
  const whole = [...printed];
  let place = 0;

  for (const step of sent) {
    for (const tool of toolsCalledBy(step).filter((name) => !FOLLOW_UP.test(name))) {
      if (PRINTED.test(tool)) {
        const nextCall = whole.findIndex(({ type }, index) => index >= place && type === 'tool');
        if (nextCall !== -1) place = nextCall + 1;
      } else {
        whole.splice(place, 0, { ...step, tool });
        place += 1;
      }
    }
  }
  return whole;
}

/** Codex prints how its own commands ended. A subagent's are known only from what the model was told. */
export function commandSucceeded({ subagent, output }: ToolStep): boolean | null {
  if (subagent === undefined) return true;

  const code = /^Process exited with code (\d+)$|(?<!\\)"exit_code":(\d+)/m.exec(output);
  return code && Number(code[1] ?? code[2]) === 0;
}
