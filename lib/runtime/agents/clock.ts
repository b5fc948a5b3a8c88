/** Measures an agent's running time, less the waits that it did not cause: for room under the cap, or a back-off. */
export class AgentClock {
  private countedMs = 0;
  private runningSince = performance.now();
  private waits = 0;

  /** Stops the clock until `wait` ends. Waits may overlap. */
  readonly offTheClock = async <T>(wait: () => Promise<T>): Promise<T> => {
    this.countedMs = this.nowMs();
    this.waits += 1;

    try {
      return await wait();
    } finally {
      this.waits -= 1;
      this.runningSince = performance.now();
    }
  };

  /** How long the clock has run since it was made. */
  nowMs(): number {
    return this.waits > 0 ? this.countedMs : this.countedMs + performance.now() - this.runningSince;
  }
}
