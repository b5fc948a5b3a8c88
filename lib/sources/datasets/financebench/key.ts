import * as z from 'zod';

export const keySchema = z.object({ answer: z.string(), justification: z.string().nullable() });
export type FinancebenchKey = z.infer<typeof keySchema>;
