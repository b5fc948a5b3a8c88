import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parseSpreadsheet } from '../../../lib/sources/questions/spreadsheet.js';
import { gradeItem, loadFrom, SEEDED } from '../../support/questions.js';

async function scoreOf(csv: string, answer: string) {
  const { items } = await loadFrom({ 'sheet.csv': csv });
  return items[0] && (await gradeItem(items[0], answer)).score;
}

test.each([
  ['commas', 'Question,Expected Answer\n"Which port, by default?",8080\n'],
  [
    'semicolons, a byte-order mark and CRLF',
    '\uFEFFquestion;answer\r\nWhich port, by default?;8080\r\n;\r\n',
  ],
  ["Excel's delimiter line", 'sep=|\nquestion|answer\nWhich port, by default?|8080'],
  ['tabs in UTF-16', Buffer.from('\uFEFFquestion\tanswer\nWhich port, by default?\t8080', 'utf16le')],
  ['a title above the headings', 'Our questions, draft\n\nquestion;answer\nWhich port, by default?;8080'],
  ['a column of notes', 'Notes,question,answer,\nmine,"Which port, by default?",8080,'],
])('a sheet with %s loads', async (_, content) => {
  const { items } = await loadFrom({ 'sheet.csv': content });
  expect(items).toMatchObject([{ id: 'Q1', cls: 'general', prompt: 'Which port, by default?' }]);
});

test('a short answer must be there as written, and token F1 is used only when asked for', async () => {
  expect(await scoreOf('question,answer\nPort?,80', 'It listens on 80.')).toBe(1);
  expect(await scoreOf('question,answer\nPort?,80', 'It listens on 8080.')).toBe(0);
  expect(await scoreOf('question,answer\nWhy?,one two three four', 'one two five six')).toBe(0);
  expect(await scoreOf('question,answer,grader\nWhy?,one two three four,token-f1', 'one two five six')).toBe(
    0.5,
  );
});

test('columns can give the grader and the class', async () => {
  expect(await scoreOf('question,answer,grader\nWhich?,a.js; b.js,set', 'b.js, a.js')).toBe(1);
  expect(await scoreOf('question,answer,class\nWhere?,,Abstain', 'There is no such file.')).toBe(1);
});

test.each([
  ['Which?,8080', /sheet\.csv:1 .*no "question" column/],
  ['question,anwser\nWhich?,1', /Did you mean "answer"/],
  ['question,answer,expected\nWhich?,1,2', /"answer" and "expected" mean the same/],
  ['question,answer\n"Two\nlines",1\n\nWhich?,', /sheet\.csv:5 .*no expected answer/],
  ['question,answer\nWhich, then?,1', /sheet\.csv:2 .*more cells/],
  ['question,answer\n"Which?,1', /sheet\.csv:2 .*not valid CSV/],
  ['id,question,answer\nA,Which?,1\nA,What?,2', /sheet\.csv:3 .*used twice/],
  ['question,answer', /no question to run/],
])('%j is refused', async (csv, message) => {
  await expect(loadFrom({ 'sheet.csv': csv })).rejects.toThrow(message);
});

test('any quoted question comes back as it was written', () => {
  const unit = fc.constantFrom('a', 'é', '"', ',', ';', '\t', '\n', ' ');
  const prompts = fc.array(fc.string({ unit }).map((text) => `W${text}?`));

  fc.assert(
    fc.property(prompts, fc.constantFrom(',', ';', '\t'), (written, delimiter) => {
      const rows = written.map((prompt) => `"${prompt.replaceAll('"', '""')}"${delimiter}yes`);
      const { value } = parseSpreadsheet([`question${delimiter}answer`, ...rows].join('\n'), 'sheet.csv');
      expect(value).toMatchObject(written.map((prompt) => ({ prompt })));
    }),
    SEEDED,
  );
});

test('a code fence around a sheet is named, and one inside a question is kept', () => {
  const fenced = 'Here it is:\n```csv\nquestion,answer\nPort?,80\n```\n';
  expect(() => parseSpreadsheet(fenced, 'a.csv')).toThrow(/a\.csv:2 .*Markdown code fence/);

  const { value } = parseSpreadsheet('question,answer\n"```\nf()\n```\nResult?",80', 'a.csv');
  expect(value).toMatchObject([{ prompt: '```\nf()\n```\nResult?' }]);
});
