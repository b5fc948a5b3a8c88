import { basename } from 'node:path';

/** In a stored package: the shell script that starts its program. */
export const PACKAGE_SCRIPT = 'run';

const RUNNERS = {
  npm: /^(npx|bunx|pnpx|pnpm dlx|yarn dlx|npm exec) /,
  python: /^(uvx|uv tool run|pipx run) /,
};
const NAMES_PACKAGE = /^(-p|--package|--from|--spec)$/;
const TAKES_VALUE = /^(--with|--python|--registry|--index(-url)?)$/;

export interface PackageCommand {
  registry: keyof typeof RUNNERS;
  packages: string[];
  /** Left out when it is the package's own. */
  program?: string;
  args: string[];
}

/** What a command such as `npx -y some-server .` downloads and runs. Null for any other command. */
export function packageCommand([first = '', ...rest]: string[]): PackageCommand | null {
  const line = [basename(first), ...rest].join(' ');
  const registry = (['npm', 'python'] as const).find((name) => RUNNERS[name].test(line));
  if (!registry) return null;

  const words = rest.slice((RUNNERS[registry].exec(line)?.[1] ?? '').split(' ').length - 1);
  const named: string[] = [];
  const extra: string[] = [];

  while (words[0]?.startsWith('-')) {
    const [flag = '', inline] = words.shift()?.split(/=(.*)/) ?? [];
    const isPackage = NAMES_PACKAGE.test(flag) && !(registry === 'python' && flag === '-p');
    const value = isPackage || flag === '-p' || TAKES_VALUE.test(flag) ? (inline ?? words.shift() ?? '') : '';
    if (isPackage) named.push(value);
    if (flag === '--with') extra.push(value);
  }

  const [target, ...args] = words;
  if (target === undefined || [target, ...named].some((name) => /^[./]/.test(name))) return null;
  if (named.length > 0) return { registry, packages: [...named, ...extra], program: target, args };
  return { registry, packages: [target, ...extra], args };
}

/** A package's name without its version. */
export const packageName = (spec: string) => /^@?[^@=<>~![]+/.exec(spec)?.[0] ?? spec;
