import * as z from 'zod';

/** Something that happened to a command, which its own code may not have caused. */
export const disturbanceSchema = z.object({
  /**
   * `disk`: the temporary folder was full, or was emptied. `install`: Assay's own programs changed.
   * `stall`: Assay was frozen or starved. `stop`: a process was suspended. `kill`: a process was killed.
   */
  kind: z.enum(['disk', 'install', 'stall', 'stop', 'kill']),
  /** A sentence for the user. */
  reason: z.string(),
  /** False when the command's own code can leave the same signs, as by killing itself. */
  isCertain: z.boolean(),
  /** How long a stall or a stop lasted. */
  ms: z.number().optional(),
});
export type Disturbance = z.infer<typeof disturbanceSchema>;

/** The disturbance that best explains a failure. */
export function gravest(disturbances: readonly Disturbance[]): Disturbance | null {
  return disturbances.find(({ isCertain }) => isCertain) ?? disturbances[0] ?? null;
}

/** The void outcome of an attempt that went wrong under this disturbance. */
export function outcomeOfDisturbance({ kind }: Disturbance): 'spawn_error' | 'host_stalled' {
  return kind === 'kill' ? 'spawn_error' : 'host_stalled';
}
