const OPENED = /^\s*<(think|thinking)>[\s\S]*?(<\/\1>|$)/;
const CLOSING_TAG = '</think>';

/** A tag in quotes or in code is one that the reply is talking about. */
function isQuoted(before: string, after: string): boolean {
  const isOdd = (marks: unknown[] | null) => (marks?.length ?? 0) % 2 === 1;
  const line = before.slice(before.lastIndexOf('\n') + 1);
  const isInCode = isOdd(before.match(/(^|\n)[ \t]*```/g)) || isOdd(line.match(/`/g));
  return isInCode || before.includes('<think>') || (/["']$/.test(before) && /^["']/.test(after));
}

function withoutOpened(reply: string): string {
  return OPENED.test(reply) ? withoutOpened(reply.replace(OPENED, '')) : reply.trim();
}

/**
 * A reply without the thoughts that open-weight reasoning models write before it.
 * Some chat templates put the opening tag in the prompt, so that only the closing one is in the reply.
 */
export function withoutThoughts(reply: string): string {
  if (OPENED.test(reply)) return withoutOpened(reply);

  const end = reply.indexOf(CLOSING_TAG);
  const after = reply.slice(end + CLOSING_TAG.length);
  return end < 0 || isQuoted(reply.slice(0, end), after) ? reply : after.trim();
}
