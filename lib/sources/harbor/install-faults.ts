/** The usual verifier writes 0 when its own download fails, which says nothing of the agent's work. */
import { stripVTControlCharacters } from 'node:util';

const INSTALL =
  /^[^#\n]*\b((apt(-get)?|dnf|yum|pip[\d.]*|pipx|npm|pnpm|gem|cargo|go|conda|mamba) +(-\S+ +)*(install|update|ci|i|get)|apk add|uv (add|sync|run|venv|pip|tool)|uvx|npx|git clone|(curl|wget)\b.*https?:\/\/(?!localhost|127\.))\b/m;

const FAULTS = [
  // The network.
  /Could not resolve (host|proxy|')|Temporary failure (in name resolution|resolving)|unable to resolve host|dns error/i,
  /Network is unreachable|CONNECT tunnel failed|Tunnel connection failed|ProxyError|is not in sandbox\.allowHosts/,
  /^curl: \((5|6|22|28|35|56|60)\)|^curl: \(7\)(?!.*(localhost|127\.0))|^fatal: unable to access/,
  // Package managers.
  /^[EW]: (Failed to fetch|Unable to (locate|fetch)|Package .* has no installation candidate|Could not (get|open) lock)/,
  /Could not find a version that satisfies|No matching distribution found|externally-managed-environment/,
  /No solution found when resolving|Failed to (download|fetch)|No interpreter found for|^error: Request failed/,
  /^npm (error|ERR!) (network|code (E\d{3}|ENOTFOUND|EAI_AGAIN|ECONN\w+|ENETUNREACH|ETIMEDOUT|ETARGET|ENOTCACHED))/,
  // What they should have installed.
  /\b(uvx?|pytest|pip[\d.]*|pipx|npm|npx|curl|wget|apt-get): (command )?not found|No module named '?(pip|pytest)\b/,
];

/** The summaries of test runners. */
const TESTS_RAN =
  /\b\d+ (passed|failed|errors?)\b.* in [\d.]+s|\b\d+ (tests? (passed|failed)|passing|failing)\b|^\s*Tests:? +\d|^(not )?ok \d|^\s*--- (FAIL|PASS)|^test result: |^Ran \d+ tests? in/m;

export function installsSomething(script: string): boolean {
  return INSTALL.test(script);
}

/** The line that shows a failed install, unless tests ran all the same. */
export function installFaultIn(printed: string): string | undefined {
  const output = stripVTControlCharacters(printed);
  if (TESTS_RAN.test(output)) return undefined;
  return output.split(/[\r\n]+/).find((line) => FAULTS.some((pattern) => pattern.test(line)));
}
