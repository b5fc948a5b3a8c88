import type { Client, Connection } from '@temporalio/client';
import { SEARCH_ATTRIBUTES } from '../lib/domain/matrix.js';

/** `IndexedValueType.INDEXED_VALUE_TYPE_KEYWORD`. */
const KEYWORD = 2;

/** Registers Assay's search attributes if need be. A service that refuses is used without them. */
export async function ensureSearchAttributes(client: Client): Promise<boolean> {
  const { operatorService } = client.connection as Client['connection'] & Pick<Connection, 'operatorService'>;
  const { namespace } = client.options;

  try {
    const { customAttributes } = await operatorService.listSearchAttributes({ namespace });
    const missing = SEARCH_ATTRIBUTES.filter((name) => !(name in customAttributes));
    const searchAttributes = Object.fromEntries(missing.map((name) => [name, KEYWORD]));

    if (missing.length > 0) await operatorService.addSearchAttributes({ namespace, searchAttributes });
    return true;
  } catch {
    return false;
  }
}
