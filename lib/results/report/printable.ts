/**
 * Replaces control characters with visible escapes, so that users' text cannot send commands to a terminal. Tabs and
 * line feeds are kept.
 */
export function printable(text: string): string {
  const escape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(/\r\n/g, '\n').replace(/[^\P{Cc}\n\t]|[\u202A-\u202E\u2066-\u2069]/gu, escape);
}
