/** What a file or a line is for. */
import { languageNameOf } from '../../../base/syntax.js';

export const isCode = (path: string) => languageNameOf(path) !== undefined;

export const isDocument = (path: string) =>
  /\.(mdx?|rst|adoc|txt)$|(^|\/)(CHANGE(S|LOG)|HISTORY|NEWS|AUTHORS|LICEN[CS]E)$|^(docs?|\.github)\//i.test(
    path,
  );

export const isComment = (line: string) => /^\s*(\/\/|\/?\*|#(?![[!]))/.test(line);

export const isImport = (line: string) =>
  /^\s*(import|from|use|package)\b|^\s*(const|let|var) .*= require\(\S*$/.test(line);

/** An import of Go's, by itself or as an entry of a list. */
export const isGoImport = (line: string) =>
  /^\s*(import \(|(import )?(?!return )([\w.]+ )?"[\w./-]+")\s*$/.test(line);

const SHORTEST_DISTINCTIVE = 20;

/** A line of code that would hardly be written twice by chance. */
export const isDistinctive = (line: string) =>
  line.trim().length >= SHORTEST_DISTINCTIVE && !isComment(line) && !isImport(line);
