export interface CellIdentity {
  item: string;
  arm: string;
  agent: string;
  model: string;
  rep: number;
}

function encodePart(part: string): string {
  const escape = (character: string) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`;
  return encodeURIComponent(part).replace(/[~!*'()]/g, escape);
}

export function cellId({ item, arm, agent, model, rep }: CellIdentity): string {
  return [...[item, arm, agent, model].map(encodePart), rep].join('~');
}

export function parseCellId(cell: string): CellIdentity {
  const [item = '', arm = '', agent = '', model = '', rep] = cell.split('~').map(decodeURIComponent);
  return { item, arm, agent, model, rep: Number(rep) };
}

/** The start of a cell's id, from text in which the item's name may be as its author wrote it. */
export function cellPrefixOf(text: string): string {
  return text.replace(/[^\w.~%-]+/gu, encodePart);
}
