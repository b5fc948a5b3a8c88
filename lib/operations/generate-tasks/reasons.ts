/** Why a change or a planted bug makes no task. */
const DOCTOR =
  '"assay doctor" shows what a check has, and "environment" in assay/config.json adds to that. It has no network.';
const OWN_CHECK = 'Say how to run the tests, with --check and --check-report.';
const BUGS = 'Bugs are planted in place of such changes, unless --from leaves out "mutation".';

export const REASONS = {
  root: {
    text: 'it has no parent in this clone',
    cure: 'If the clone is shallow, run "git fetch --unshallow".',
  },
  noTest: { text: 'it adds or changes no test', cure: BUGS },
  onlyTests: { text: 'it changes only tests', cure: BUGS },
  revert: { text: 'it is a revert', cure: BUGS },
  repeat: { text: 'another task has the same failing tests', cure: BUGS },
  tooLarge: {
    text: 'it is too large for one request',
    cure: 'Name it with --from-commit, and edit its prompt.',
  },
  unstated: {
    text: 'its tests ask for more than a prompt can list',
    cure: 'Let a model write the prompts, with --model.',
  },
  givenAway: { text: 'its tests hold its solution', cure: BUGS },
  noRunner: { text: 'Assay does not know how to run its tests', cure: OWN_CHECK, isBroken: true },
  noSetup: { text: 'its task could not be set up', cure: DOCTOR, isBroken: true },
  noPass: { text: 'on the solution no test passes', cure: `${DOCTOR} ${OWN_CHECK}`, isBroken: true },
  hangs: { text: 'its tests take too long', cure: OWN_CHECK, isBroken: true },
  idle: { text: 'the check passes with no change', cure: BUGS },
  flaky: {
    text: 'its tests differ from one run to the next',
    cure: 'Run it again on a quieter machine, with --retry.',
  },
  uncaught: { text: 'no test catches the bug', cure: 'A project with more tests gives more tasks.' },
  implausible: {
    text: 'the bug breaks the build or most tests, or hangs',
    cure: 'Other bugs are tried in its place.',
  },
} satisfies Record<string, { text: string; cure: string; isBroken?: true }>;

export type Reason = keyof typeof REASONS;

export interface Dropped {
  result: 'dropped';
  why: Reason;
  /** What the check or the install printed, when it ran. */
  output: string | null;
}

export const dropped = (why: Reason, output: string | null = null): Dropped => ({
  result: 'dropped',
  why,
  output,
});

/** The project could not be built or tested there at all. */
export const isBroken = ({ why }: Pick<Dropped, 'why'>) => 'isBroken' in REASONS[why];
