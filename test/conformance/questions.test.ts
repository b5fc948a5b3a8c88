import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import * as z from 'zod';
import { importAnswers } from '../../lib/operations/import-answers/import-answers.js';
import { tokenF1 } from '../../lib/sources/matching/token-f1.js';
import { loadSet } from '../../lib/sources/questions/load.js';
import { openProject } from '../../lib/storage/project/project.js';
import { scratchFolder } from '../support/scratch.js';
import { sharedData } from '../support/shared-data.js';

const newProject = () => openProject({ repo: scratchFolder({ '.assay/.gitignore': '*' }) });
const textOf = (path: string) => readFileSync(sharedData(path), 'utf8');
const jsonOf = (path: string): unknown => JSON.parse(textOf(path));
const linesOf = (path: string) =>
  textOf(path)
    .trim()
    .split('\n')
    .map((line): unknown => JSON.parse(line));
const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

test.each([
  ['coding-v1', 16],
  ['replication', 9],
])("kgbench's %s loads unchanged", async (name, count) => {
  const file = sharedData(`kgbench/config/kgbench/questions/${name}.json`);
  const { source, items } = await loadSet(await newProject(), file);

  expect(source.name).toBe(name);
  expect(items).toHaveLength(count);
});

test.each(['ckg', 'rag', 'graphrag'])("token F1 equals CKG's stored scores for %s", (system) => {
  const results = z
    .array(z.object({ predicted_answer: z.string(), ground_truth: z.array(z.string()), f1: z.number() }))
    .min(15)
    .parse(linesOf(`datasets/ckg/results/${system}/${system}_biology.jsonl`));

  for (const result of results) {
    expect(tokenF1(result.predicted_answer, result.ground_truth, 'ckg')).toBeCloseTo(result.f1, 3);
  }
});

test("token F1 equals the SQuAD sample's scores", () => {
  const qas = z.array(z.object({ id: z.string(), answers: z.array(z.object({ text: z.string() })) }));
  const articles = z.object({ data: z.array(z.object({ paragraphs: z.array(z.object({ qas })) })) });
  const { data } = articles.parse(jsonOf('datasets/squad/xquad.en.json'));
  const predictions = z.record(z.string(), z.string()).parse(jsonOf('datasets/squad/predictions.json'));
  const expected = z
    .record(z.string(), z.object({ f1: z.number() }))
    .parse(jsonOf('datasets/squad/expected.json'));
  const questions = data.flatMap(({ paragraphs }) => paragraphs).flatMap((paragraph) => paragraph.qas);

  expect(questions).toHaveLength(15);
  for (const { id, answers } of questions) {
    const truths = answers.map(({ text }) => text);
    expect(tokenF1(predictions[id] ?? '', truths)).toBeCloseTo(expected[id]?.f1 ?? NaN, 3);
  }
});

test.each([
  ['monolith', 0.6106, 0.604],
  ['cnt', 0.808, 0.8307],
  ['bare', 0.431, 0.4418],
])("KX's %s answers give its F1 in both profiles", async (arm, kx, squad) => {
  const options = { set: sharedData('kx/queries.json'), answers: sharedData('kx/evidence.jsonl') };
  const { rows } = await (await importAnswers(await newProject(), options)).read();
  const queries = z.array(z.object({ id: z.string(), truth: z.string() })).parse(jsonOf('kx/queries.json'));
  const truths = new Map(queries.map(({ id, truth }) => [id, truth]));
  const ofArm = rows.filter((row) => row.arm === arm);

  expect(mean(ofArm.map(({ score }) => score ?? NaN))).toBeCloseTo(kx, 4);
  expect(mean(ofArm.map(({ id, answer }) => tokenF1(answer ?? '', truths.get(id) ?? [])))).toBeCloseTo(
    squad,
    4,
  );
});
