import { InputError } from '../../base/input-error.js';

export interface Finding {
  area: 'machine' | 'agents' | 'providers' | 'environment' | 'tests';
  /** A `warning` does not stop a run. */
  level: 'ok' | 'warning' | 'fault';
  /** For a fault, it also says what cures it. */
  message: string;
}

export type Report = (finding: Finding) => void;

/** Gives what `check` does, or else reports its error as a fault and gives null. */
export async function unlessFault<T>(
  area: Finding['area'],
  report: Report,
  check: () => Promise<T>,
): Promise<T | null> {
  try {
    return await check();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    report({ area, level: 'fault', message: error.message });
    return null;
  }
}

export function reportFound(
  area: Finding['area'],
  report: Report,
  message: string,
  warnings: string[] = [],
): void {
  report({ area, level: 'ok', message });
  for (const warning of warnings) report({ area, level: 'warning', message: warning });
}
