import type { Command } from 'commander';
import { counted } from '../../lib/base/wording.js';
import { diagnose } from '../../lib/operations/doctor/doctor.js';
import { reportFound, unlessFault, type Finding } from '../../lib/operations/doctor/finding.js';
import { printable } from '../../lib/results/report/printable.js';
import { usesExternalService } from '../../worker/connection.js';
import { temporalBinary } from '../../worker/temporal-binary.js';
import { projectOf, withExample, withJson } from '../arguments.js';
import { EXIT, note, print, printJson } from '../terminal.js';

const LEVEL_WIDTH = 9;
const AREA_WIDTH = 13;

function render({ level, area, message }: Finding): string {
  const indented = message.replaceAll('\n', `\n${' '.repeat(LEVEL_WIDTH + AREA_WIDTH)}`);
  return printable(level.padEnd(LEVEL_WIDTH) + area.padEnd(AREA_WIDTH) + indented);
}

export function define(command: Command): void {
  withExample(withJson(command), 'assay doctor').option('--no-tests', "stop before the project's own tests");

  command.action(async ({ json, tests }: { json?: boolean; tests: boolean }) => {
    const project = await projectOf(command);
    const findings: Finding[] = [];
    const onFinding = (finding: Finding) => {
      findings.push(finding);
      if (!json) print(render(finding));
    };

    if (!usesExternalService()) {
      await unlessFault('machine', onFinding, async () =>
        reportFound('machine', onFinding, `Temporal is ${await temporalBinary(note)}`),
      );
    }
    const diagnosis = await diagnose(project, { tests, onFinding, onNote: note });
    const faults = findings.filter(({ level }) => level === 'fault').length;

    if (json) printJson({ schema_version: 1, passed: faults === 0, findings, ...diagnosis });
    else print(`\n${faults === 0 ? 'No fault.' : `${counted(faults, 'fault')}.`}`);
    if (faults > 0) process.exitCode = EXIT.refused;
  });
}
