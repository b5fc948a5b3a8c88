import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import * as z from 'zod';
import { formatHits } from './hits.js';
import { INDEX_VERSION } from './layout.js';
import { Bm25Index } from './search.js';

const DEFAULT_HITS = 8;
const MOST_HITS = 200;

const searchTool = {
  description:
    'Keyword search (BM25) over the files. Gives the best passages first, each with its path, lines, character span and text.',
  inputSchema: {
    query: z.string().describe('Words or identifiers that the passage is likely to contain'),
    k: z.number().int().min(1).max(MOST_HITS).optional().describe(`How many passages (${DEFAULT_HITS})`),
  },
  annotations: { readOnlyHint: true, openWorldHint: false },
};

/** Serves the index over standard input and output, until the input ends. */
export async function serveIndex(indexDir: string): Promise<void> {
  const index = new Bm25Index(indexDir);
  const server = new McpServer({ name: 'bm25', version: String(INDEX_VERSION) });

  server.registerTool('search', searchTool, ({ query, k = DEFAULT_HITS }) => ({
    content: [{ type: 'text', text: formatHits(index.search(query, k)) }],
  }));
  await server.connect(new StdioServerTransport());
}
