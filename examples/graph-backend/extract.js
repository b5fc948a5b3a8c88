import { z } from 'zod';

const CAPITALISED = /\p{Lu}\p{Ll}{2,}(?: \p{Lu}\p{Ll}+)*/gu;

const replySchema = z.object({
  entities: z.array(z.object({ name: z.string(), label: z.string() })),
  relations: z.array(z.object({ source: z.string(), type: z.string(), target: z.string() })),
});

function instructionsFor({ entities, relations }) {
  return [
    'List the entities that the passage names, and the relations that it states between them.',
    `Entity labels: ${JSON.stringify(entities)}`,
    `Relation types: ${JSON.stringify(relations)}`,
    `Reply with only JSON that fits this schema: ${JSON.stringify(z.toJSONSchema(replySchema))}`,
  ].join('\n');
}

/** Assay points these variables at its gateway, so each call counts against the run's cap. */
async function askModel(text, schema) {
  const response = await fetch(`${process.env.OPENAI_BASE_URL}/chat/completions`, {
    method: 'POST',
    headers: { authorization: `Bearer ${process.env.OPENAI_API_KEY}`, 'content-type': 'application/json' },
    body: JSON.stringify({
      model: process.env.ASSAY_MODEL,
      max_completion_tokens: 4000,
      messages: [
        { role: 'system', content: instructionsFor(schema) },
        { role: 'user', content: text },
      ],
    }),
  });
  if (!response.ok) throw new Error(`The model answered ${response.status}: ${await response.text()}`);

  const reply = (await response.json()).choices[0].message.content ?? '';
  try {
    return replySchema.parse(JSON.parse(reply.slice(reply.indexOf('{'), reply.lastIndexOf('}') + 1)));
  } catch {
    // One unreadable reply is not worth the ingest that has been paid for so far.
    return { entities: [], relations: [] };
  }
}

/** A passage's entities and relations, as far as the schema has them. With no model, its capitalised names. */
export async function extract(text, schema) {
  if (!process.env.ASSAY_MODEL) {
    return {
      entities: (text.match(CAPITALISED) ?? []).map((name) => ({ name, label: 'Name' })),
      relations: [],
    };
  }

  const { entities, relations } = await askModel(text, schema);
  return {
    entities: entities.filter(({ name, label }) => name.trim() && Object.hasOwn(schema.entities, label)),
    relations: relations.filter(({ type }) => Object.hasOwn(schema.relations, type)),
  };
}
