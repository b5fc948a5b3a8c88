/** How a cell ended: its answer or patch, and what the grader made of that. */
import type { ComponentChildren } from 'preact';
import { counted } from '../../../../base/wording.js';
import type { CellPage, CellPlace, ItemPage } from '../../page/data.js';
import { Folded } from '../parts.js';
import { Patch } from './patch.js';
import { useExpected } from './use-cell.js';

export function Text({ text, look = '' }: { text: string; look?: string }) {
  return text === '' ? null : <pre class={look}>{text}</pre>;
}

function Part({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section class="part">
      <h4>{title}</h4>
      {children}
    </section>
  );
}

function Mark({ isMet, words: [yes, no] }: { isMet: boolean; words: [string, string] }) {
  return <span class={`mark ${isMet ? 'good' : 'bad'}`}>{isMet ? yes : no}</span>;
}

function Expected({ expected, found }: ItemPage & Pick<CellPage, 'found'>) {
  const marks = new Map(Object.entries(found));

  return (
    <ul class="marked">
      {expected.map(({ fact = '', text }, index) => (
        <li key={index}>
          {marks.has(fact) && <Mark isMet={marks.get(fact) === true} words={['found', 'missed']} />}
          <span>{text}</span>
        </li>
      ))}
    </ul>
  );
}

function Tests({ needed, missed, missing }: NonNullable<CellPage['tests']>) {
  return (
    <Part title={`Tests: ${needed - missed} of ${needed} passed`}>
      <ul class="marked">
        {missing.map(({ name, detail = '' }) => (
          <li key={name}>
            <Mark isMet={false} words={['passed', 'failed']} />
            <div>
              <code>{name}</code>
              <Text text={detail} />
            </div>
          </li>
        ))}
      </ul>
      {missed > missing.length && <p class="note">And {counted(missed - missing.length, 'other')}.</p>}
    </Part>
  );
}

export function Result({
  place,
  page,
  isBrief = false,
}: {
  place: CellPlace;
  page: CellPage;
  isBrief?: boolean;
}) {
  const { answer, found, files, tests, checkOutput, verdicts, facts, isCut } = page;
  const expected = useExpected(place.item, place.group);

  return (
    <>
      {answer !== '' && (
        <Part title="Answer">
          <Text text={answer} look="prose" />
        </Part>
      )}
      {expected.length > 0 && !tests && !page.isRunning && (
        <Part title="Expected">
          <Expected expected={expected} found={found} />
        </Part>
      )}
      {tests && <Tests {...tests} />}
      {files && (
        <Part title="Patch">
          <Patch files={files} isBrief={isBrief} />
        </Part>
      )}
      {checkOutput !== '' && (
        <Folded summary="Check output">
          <Text text={checkOutput} />
        </Folded>
      )}
      {verdicts !== '' && (
        <Folded summary="The judge's verdicts">
          <Text text={verdicts} />
        </Folded>
      )}
      <dl class="facts">
        {facts.map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {isCut && (
        <p class="note">
          Long texts are cut to keep this file small. <code>assay view</code> shows them whole.
        </p>
      )}
    </>
  );
}
