import { createHash } from 'node:crypto';

const STATE_WORDS = 624;
const SHIFT_WORDS = 397;

/** The words of the integer that Python makes of a string seed, least significant first. */
function seedWords(seed: string): number[] {
  const bytes = Buffer.concat([Buffer.from(seed), createHash('sha512').update(seed).digest()]);
  const words: number[] = [];

  for (let rest = BigInt(`0x${bytes.toString('hex')}`); rest > 0n; rest >>= 32n) {
    words.push(Number(rest & 0xffffffffn));
  }
  return words;
}

/** `init_by_array` of Matsumoto and Nishimura's MT19937. */
function seededState(key: readonly number[]): Uint32Array {
  const state = new Uint32Array(STATE_WORDS);
  const at = (index: number) => state[index] ?? 0;
  const mixed = (index: number, factor: number) => Math.imul(at(index - 1) ^ (at(index - 1) >>> 30), factor);

  state[0] = 19_650_218;
  for (let index = 1; index < STATE_WORDS; index++) state[index] = mixed(index, 1_812_433_253) + index;

  let index = 1;
  const store = (value: number) => {
    state[index++] = value;
    if (index < STATE_WORDS) return;
    state[0] = at(STATE_WORDS - 1);
    index = 1;
  };
  for (let step = 0; step < Math.max(STATE_WORDS, key.length); step++) {
    const position = step % key.length;
    store((at(index) ^ mixed(index, 1_664_525)) + (key[position] ?? 0) + position);
  }
  for (let step = 1; step < STATE_WORDS; step++) store((at(index) ^ mixed(index, 1_566_083_941)) - index);

  state[0] = 0x80000000;
  return state;
}

/** One of the generator's first outputs, which depend on the seeded state alone. */
function output(state: Uint32Array, index: number): number {
  const joined = ((state[index] ?? 0) & 0x80000000) | ((state[index + 1] ?? 0) & 0x7fffffff);
  let word = (state[index + SHIFT_WORDS] ?? 0) ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0);

  word ^= word >>> 11;
  word ^= (word << 7) & 0x9d2c5680;
  word ^= (word << 15) & 0xefc60000;
  return (word ^ (word >>> 18)) >>> 0;
}

/** Python's `random.seed(seed); random.random()`, by which upstream draws its mini set. */
export function firstRandom(seed: string): number {
  const state = seededState(seedWords(seed));
  return ((output(state, 0) >>> 5) * 2 ** 26 + (output(state, 1) >>> 6)) / 2 ** 53;
}

type Nested = string | number | readonly Nested[];

/** Python's `json.dumps` of nested lists, with its spaces and ASCII escapes. */
export function pythonJson(value: Nested): string {
  if (typeof value === 'object') return `[${value.map(pythonJson).join(', ')}]`;

  const escape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value).replace(/[^ -~]/g, escape);
}
