/** Holds up to `capacity` entries, and drops the one that was least recently read or written. */
export class RecentCache {
  #entries = new Map();
  #capacity;

  constructor(capacity) {
    this.#capacity = capacity;
  }

  get size() {
    return this.#entries.size;
  }

  /** Looks without counting as a use. */
  has(key) {
    return this.#entries.has(key);
  }

  get(key) {
    const value = this.#entries.get(key);
    if (this.#entries.has(key)) this.set(key, value);
    return value;
  }

  set(key, value) {
    // A Map keeps a key's first position, so a use must remove the key before it adds it.
    this.#entries.delete(key);
    this.#entries.set(key, value);

    if (this.#entries.size > this.#capacity) {
      const [oldest] = this.#entries.keys();
      this.#entries.delete(oldest);
    }
  }
}
