import { join } from 'node:path';

/** The names that Neo4j's Docker image uses: `_` stands for a dot, and `__` for an underscore. */
function settingsIn(env: NodeJS.ProcessEnv): Record<string, string> {
  const settings = Object.entries(env)
    .filter(([variable]) => /^NEO4J_[a-z]/.test(variable))
    .map(([variable, value = '']): [string, string] => [
      variable.slice('NEO4J_'.length).replace(/__?/g, (marks) => (marks === '_' ? '.' : '_')),
      value,
    ]);
  return Object.fromEntries(settings);
}

/** The text of `neo4j.conf`. The user's settings cannot move the data or the port, which keep corpora apart. */
export function configurationOf(place: { installation: string; data: string; port: number }): string {
  const settings = {
    'dbms.usage_report.enabled': 'false',
    'client.allow_telemetry': 'false',
    // The data is stored, and copied to other workers, so it should hold no empty or finished transaction logs.
    'db.tx_log.preallocate': 'false',
    'db.tx_log.rotation.retention_policy': 'keep_none',
    'server.directories.plugins': join(place.installation, 'plugins'),
    ...settingsIn(process.env),
    'server.directories.data': place.data,
    'server.bolt.enabled': 'true',
    'server.bolt.listen_address': `127.0.0.1:${place.port}`,
    'server.bolt.advertised_address': `127.0.0.1:${place.port}`,
    'server.http.enabled': 'false',
    'server.https.enabled': 'false',
  };
  return Object.entries(settings)
    .map(([name, value]) => `${name}=${value}\n`)
    .join('');
}
