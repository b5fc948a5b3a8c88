import neo4j from 'neo4j-driver-lite';

export const SCHEMA = [
  'CREATE CONSTRAINT FOR (passage:Passage) REQUIRE passage.id IS UNIQUE',
  'CREATE CONSTRAINT FOR (entity:Entity) REQUIRE entity.name IS UNIQUE',
];

const rowsOf = ({ records }) => records.map((record) => record.toObject());

/** The graph of one corpus, which Assay gives a server of its own. */
export function openGraph() {
  const { NEO4J_URI, NEO4J_USERNAME, NEO4J_PASSWORD } = process.env;
  const driver = neo4j.driver(NEO4J_URI, neo4j.auth.basic(NEO4J_USERNAME, NEO4J_PASSWORD), {
    disableLosslessIntegers: true,
    telemetryDisabled: true,
  });

  return {
    query: async (cypher, parameters) => rowsOf(await driver.executeQuery(cypher, parameters)),

    async transaction(work) {
      const session = driver.session();
      await session
        .executeWrite((open) =>
          work(async (cypher, parameters) => rowsOf(await open.run(cypher, parameters))),
        )
        .finally(() => session.close());
    },

    close: () => driver.close(),
  };
}
