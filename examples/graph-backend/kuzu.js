import { join } from 'node:path';
import kuzu from 'kuzu';

const BUFFER_BYTES = 256 * 1024 ** 2;
const LARGEST_BYTES = 64 * 1024 ** 3;

export const SCHEMA = [
  'CREATE NODE TABLE Passage(id INT64 PRIMARY KEY, path STRING, start INT64, stop INT64, text STRING)',
  'CREATE NODE TABLE Entity(name STRING PRIMARY KEY, label STRING)',
  'CREATE REL TABLE MENTIONS(FROM Passage TO Entity)',
  'CREATE REL TABLE RELATES(FROM Entity TO Entity, type STRING)',
];

/** The graph of one corpus, which Assay gives a folder of its own. */
export function openGraph({ readOnly }) {
  const file = join(process.env.ASSAY_INDEX_DIR, 'graph.kuzu');
  const database = new kuzu.Database(file, BUFFER_BYTES, true, readOnly, LARGEST_BYTES);
  const connection = new kuzu.Connection(database);

  const statements = new Map();
  let queue = Promise.resolve();

  async function run(cypher, parameters) {
    if (parameters && !statements.has(cypher)) statements.set(cypher, await connection.prepare(cypher));
    const result = await (parameters
      ? connection.execute(statements.get(cypher), parameters)
      : connection.query(cypher));

    // Kuzu crashes when a result is collected after its database has closed.
    try {
      return await result.getAll();
    } finally {
      result.close();
    }
  }

  return {
    /** One server answers many cells at once, and a connection takes one query at a time. */
    query(cypher, parameters) {
      const rows = queue.then(() => run(cypher, parameters));
      queue = rows.catch(() => undefined);
      return rows;
    },

    async transaction(work) {
      await this.query('BEGIN TRANSACTION');
      await work(this.query);
      await this.query('COMMIT');
    },

    async close() {
      await connection.close();
      await database.close();
    },
  };
}
