import { posix } from 'node:path';
import { shellWord } from '../../../base/shell.js';
import type { SetupTree } from '../../../runtime/setup/tree.js';
import type { SpecFields } from '../../../sources/tasks/spec.js';
import type { Excerpt } from '../code/lines.js';

export type CheckFields = Pick<SpecFields, 'check' | 'check_report'>;

/** Tests of one language in one package. */
export interface Selection {
  tree: SetupTree;
  /** The package's folder. */
  folder: string;
  /** From the repository's root. */
  files: string[];
  /** Whether a part of a test file bears on the task. Only such parts of a very long file are run. */
  matters: (part: Excerpt) => boolean;
  /** The names of tests that have been seen to take long. They too are run only if they matter. */
  slow: ReadonlySet<string>;
}

export interface Runner {
  /** The files that mark a package's folder. */
  manifests: string[];
  /** Commands that may run the tests, the likeliest first. */
  checks(selection: Selection): Promise<CheckFields[]> | CheckFields[];
}

export const XML_REPORT = 'assay-report.xml';
export const JSON_REPORT = 'assay-report.json';
export const TEXT_REPORT = 'assay-report.txt';

/** The files as a command in the package's folder names them. */
export const filesIn = ({ folder, files }: Selection) => files.map((path) => posix.relative(folder, path));

export const printingInto = (command: string) => `${command} > ${TEXT_REPORT} 2>&1; cat ${TEXT_REPORT}`;

export function inFolder(folder: string, command: string, report: string): CheckFields {
  return {
    check: folder === '.' ? command : `cd ${shellWord(`./${folder}`)} && ${command}`,
    check_report: posix.join(folder, report),
  };
}
