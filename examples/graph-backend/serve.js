import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { z } from 'zod';
import { openGraph } from './database.js';

/** Each gives sets of passages. A set shares its weight among its members, so a rare clue counts for more. */
const CLUES = [
  {
    weight: 2,
    parameters: (query) => ({ query }),
    cypher: `MATCH (named:Entity)<-[:MENTIONS]-(passage:Passage) WHERE $query CONTAINS named.name
             RETURN named.name, collect(passage.id) AS ids`,
  },
  {
    weight: 1,
    parameters: (query) => ({ query }),
    cypher: `MATCH (named:Entity)-[:RELATES]-(near:Entity)<-[:MENTIONS]-(passage:Passage)
             WHERE $query CONTAINS named.name
             RETURN near.name, collect(DISTINCT passage.id) AS ids`,
  },
  {
    weight: 1,
    parameters: (query) => ({ words: query.match(/[a-z0-9]{4,}/g) ?? [query] }),
    cypher: `UNWIND $words AS word
             MATCH (passage:Passage) WHERE toLower(passage.text) CONTAINS word
             RETURN word, collect(DISTINCT passage.id) AS ids`,
  },
];
const PASSAGE = `MATCH (passage:Passage {id: $id})
                 RETURN passage.path AS path, [passage.start, passage.stop] AS span, passage.text AS text`;

const graph = openGraph({ readOnly: true });

async function search(query, k) {
  const scores = new Map();

  for (const { weight, cypher, parameters } of CLUES) {
    for (const { ids } of await graph.query(cypher, parameters(query.toLowerCase()))) {
      for (const id of ids) scores.set(id, (scores.get(id) ?? 0) + weight / ids.length);
    }
  }

  const best = [...scores].sort(([idA, a], [idB, b]) => b - a || idA - idB).slice(0, k);
  const passages = [];
  for (const [id] of best) passages.push(...(await graph.query(PASSAGE, { id })));
  return passages;
}

const server = new McpServer({ name: 'graph', version: '1' });
const tool = {
  description: 'Finds passages that mention what the query names, or something related to it. Best first.',
  inputSchema: { query: z.string(), k: z.number().int().min(1).max(64).default(5) },
};

server.registerTool('search', tool, async ({ query, k }) => ({
  content: [{ type: 'text', text: JSON.stringify(await search(query, k)) }],
}));
await server.connect(new StdioServerTransport());
process.stdin.on('end', () => graph.close());
