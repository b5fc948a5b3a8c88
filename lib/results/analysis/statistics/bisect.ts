const BISECTIONS = 44;

/** The point between `low` and `high` at which `isPast` turns from false to true. */
export function bisect(low: number, high: number, isPast: (value: number) => boolean, steps = BISECTIONS) {
  let [below, above] = [low, high];

  for (let step = 0; step < steps; step++) {
    const middle = (below + above) / 2;
    if (isPast(middle)) above = middle;
    else below = middle;
  }
  return (below + above) / 2;
}
