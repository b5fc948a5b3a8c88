import type { Price } from '../../domain/model.js';

/** The kinds of service that cost more than the listed price, each at the most that a vendor is known to charge. */
const SURCHARGES: [name: RegExp, factor: number][] = [
  [/^(ultra)?fast$/, 6],
  [/priority$/, 2.5],
  [/^(us|eu)$/, 1.1],
];

export interface Surcharge {
  names: string[];
  factor: number;
}

/** What a reply's service costs beyond `price`, or null when it costs no more. */
export function surchargeFor(service: string[], { covers = [] }: Price): Surcharge | null {
  const dearer = service
    .filter((name) => !covers.includes(name))
    .flatMap((name) => {
      const factor = SURCHARGES.find(([pattern]) => pattern.test(name))?.[1];
      return factor ? [{ name, factor }] : [];
    });
  if (dearer.length === 0) return null;

  return {
    names: dearer.map(({ name }) => name),
    factor: dearer.reduce((product, { factor }) => product * factor, 1),
  };
}
