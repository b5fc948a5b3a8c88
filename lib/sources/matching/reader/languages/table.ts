import { chinese, japanese, korean } from './east-asian.js';
import { english } from './english.js';
import { german } from './german.js';
import { others } from './others.js';
import { french, italian, portuguese, spanish } from './romance.js';
import { russian } from './russian.js';

/** English is first, since an answer that shows no language is read as English. */
export const LANGUAGES = [
  english,
  spanish,
  portuguese,
  french,
  italian,
  german,
  russian,
  japanese,
  chinese,
  korean,
  ...others,
];
