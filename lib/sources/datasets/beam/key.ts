import * as z from 'zod';

export const keySchema = z.object({ rubric: z.array(z.string()).min(1) });
export type BeamKey = z.infer<typeof keySchema>;
