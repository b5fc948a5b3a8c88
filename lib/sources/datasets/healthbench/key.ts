import * as z from 'zod';

export const conversationSchema = z.array(z.object({ role: z.string(), content: z.string() })).min(1);

export const rubricSchema = z
  .array(z.object({ criterion: z.string(), points: z.number(), tags: z.array(z.string()).default([]) }))
  .refine(
    (items) => items.some(({ points }) => points > 0),
    'no item has positive points, so nothing can be scored.',
  );

export const keySchema = z.object({
  conversation: conversationSchema,
  rubric: rubricSchema,
  tags: z.array(z.string()),
});
export type HealthbenchKey = z.infer<typeof keySchema>;
