/** An error makes a question's scores untrustworthy; a warning deserves a look. */
export interface Finding {
  level: 'error' | 'warning';
  message: string;
  /** The question that it is about, when it is about one. */
  item?: string;
}

export const error = (message: string): Finding => ({ level: 'error', message });
export const warning = (message: string): Finding => ({ level: 'warning', message });

/** A text on one short line, in quotes. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}
