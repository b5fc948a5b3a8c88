import * as z from 'zod';
import { configSchema } from '../../domain/config.js';
import { setSchemas } from '../../sources/questions/set-schema.js';

/** Marks a schema file as Assay's own. */
export const SCHEMA_COMMENT = '"assay init" wrote this file, and rewrites it for a new release.';

function jsonSchemaOf(schema: z.ZodType, title: string): object {
  const converted = z.toJSONSchema(schema, {
    io: 'input',
    // Draft 7 has the best support in editors.
    target: 'draft-7',
    override({ jsonSchema }) {
      if (jsonSchema.type === 'object') jsonSchema.patternProperties = { '^_': {} };
    },
  });
  return { title, $comment: SCHEMA_COMMENT, ...converted };
}

/** The JSON Schemas of the files that users write. Like Assay, they allow any key that begins with `_`. */
export function jsonSchemas(addedGraders: string[] = []): Record<'config' | 'set', object> {
  const { setSchema, questionsSchema } = setSchemas(addedGraders);

  return {
    config: jsonSchemaOf(configSchema, 'Assay configuration'),
    set: jsonSchemaOf(z.union([setSchema, questionsSchema]), 'Assay question set'),
  };
}
