export interface ReportedTest {
  name: string;
  status: 'passed' | 'failed' | 'skipped';
  seconds?: number;
  /** For a failed test: what the runner says is wrong, without the stack. */
  message?: string;
  /** All that it says, the stack included. */
  detail?: string;
}
