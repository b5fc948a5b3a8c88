import * as z from 'zod';

export const QUESTION_TYPES = [
  'Fact Retrieval',
  'Complex Reasoning',
  'Contextual Summarize',
  'Creative Generation',
] as const;

export const keySchema = z.object({
  type: z.enum(QUESTION_TYPES),
  answer: z.string(),
  evidence: z.array(z.string()),
});
export type GraphragKey = z.infer<typeof keySchema>;
