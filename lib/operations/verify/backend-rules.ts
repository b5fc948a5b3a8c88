import { messageOf } from '../../base/input-error.js';
import type { Deployment } from '../../runtime/backends/deployment.js';
import { ensureIndex } from '../../runtime/backends/indexes.js';
import { AnswerText } from '../../sources/matching/answer-text.js';
import { matchFacts } from '../../sources/matching/checklist.js';
import type { Question } from '../../sources/questions/set-schema.js';
import { warning, type Finding } from './finding.js';
import { requiredFacts } from './required-facts.js';

/** The text that a backend shows the model in every cell: its instructions, and its tools' names and descriptions. */
async function instructionsOf(deployment: Deployment): Promise<AnswerText> {
  if (deployment.backend.build) await ensureIndex(deployment);

  const { openInstance } = await import('../../runtime/backends/instance.js');
  const { client, tools, close } = await openInstance(deployment);
  const words = [client.getInstructions(), ...tools.flatMap(({ name, description }) => [name, description])];
  await close();

  return new AnswerText(words.join('\n'));
}

/** Finds the required facts that a backend's instructions or tool descriptions give away, with no retrieval. */
export async function backendFindings(deployment: Deployment, questions: Question[]): Promise<Finding[]> {
  const unchecked = `The instructions of backend "${deployment.id}" were not checked`;
  if (deployment.backend.model) return [warning(`${unchecked}, since its build calls a model.`)];

  try {
    const words = await instructionsOf(deployment);

    return questions.flatMap((question) => {
      const held = Object.entries(matchFacts(requiredFacts(question), words));
      return held
        .filter(([, isHeld]) => isHeld)
        .map(
          ([id]) =>
            `the instructions or tool descriptions of backend "${deployment.id}" satisfy fact "${id}". Narrow it.`,
        )
        .map((message) => ({ ...warning(message), item: question.id }));
    });
  } catch (cause) {
    return [warning(`${unchecked}: ${messageOf(cause)}`)];
  }
}
