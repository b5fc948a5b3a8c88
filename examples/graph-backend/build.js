import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { openGraph, SCHEMA } from './database.js';
import { extract } from './extract.js';

const CALLS_AT_ONCE = 4;

const ADD_PASSAGE = 'CREATE (:Passage {id: $id, path: $path, start: $start, stop: $stop, text: $text})';
const ADD_MENTIONS = `
  UNWIND $entities AS found
  MATCH (passage:Passage {id: $id})
  MERGE (entity:Entity {name: found.name}) ON CREATE SET entity.label = found.label
  CREATE (passage)-[:MENTIONS]->(entity)`;
const ADD_RELATIONS = `
  UNWIND $relations AS found
  MATCH (source:Entity {name: toLower(found.source)}), (target:Entity {name: toLower(found.target)})
  MERGE (source)-[:RELATES {type: found.type}]->(target)`;

/** Spans count code points, as Assay's citations do. */
function* passagesOf(folder, characters) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const paths = entries.map((entry) => relative(folder, join(entry.parentPath, entry.name)));

  for (const path of paths.filter((name) => !name.startsWith('.git/')).sort()) {
    const points = Array.from(readFileSync(join(folder, path), 'utf8'));

    for (let start = 0; start < points.length; start += characters) {
      const stop = Math.min(start + characters, points.length);
      yield { path, start, stop, text: points.slice(start, stop).join('') };
    }
  }
}

async function store(query, id, passage, { entities, relations }) {
  const labels = new Map(entities.map(({ name, label }) => [name.toLowerCase(), label]));
  const distinct = [...labels].map(([name, label]) => ({ name, label }));

  await query(ADD_PASSAGE, { id, ...passage });
  if (distinct.length > 0) await query(ADD_MENTIONS, { id, entities: distinct });
  if (relations.length > 0) await query(ADD_RELATIONS, { relations });
}

const { ASSAY_SUBJECT_DIR, ASSAY_CHUNKING, ASSAY_SCHEMA } = process.env;
if (!ASSAY_SCHEMA) throw new Error('This backend needs a dataset that has an entry in its "schemas".');

const schema = JSON.parse(ASSAY_SCHEMA);
const passages = [...passagesOf(ASSAY_SUBJECT_DIR, JSON.parse(ASSAY_CHUNKING).characters)];
const graph = openGraph({ readOnly: false });

for (const statement of SCHEMA) await graph.query(statement);

for (let first = 0; first < passages.length; first += CALLS_AT_ONCE) {
  const batch = passages.slice(first, first + CALLS_AT_ONCE);
  const found = await Promise.all(batch.map(({ text }) => extract(text, schema)));

  await graph.transaction(async (query) => {
    for (const [index, passage] of batch.entries()) await store(query, first + index, passage, found[index]);
  });
}

await graph.close();
