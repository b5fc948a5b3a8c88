import type { Tone } from '../../document.js';
import type { Lead } from '../../lead.js';
import { Charts, BoldOpening, splitLine } from '../parts.js';
import { useResults } from './context.js';
import { SectionCard } from './section.js';

function Advice({ text, tone, isFirst }: { text: string; tone: Tone; isFirst: boolean }) {
  const Heading = isFirst ? 'h1' : 'h2';
  return (
    <Heading class={`advice ${tone}`}>
      <BoldOpening line={text} />
    </Heading>
  );
}

function Line({ line, command }: { line: string; command?: string | null }) {
  const [head, rest] = splitLine(line);
  const hasCommand = command && rest.endsWith(command);

  return (
    <>
      <dt>{head}</dt>
      <dd>
        {hasCommand ? (
          <>
            {rest.slice(0, -command.length)}
            <code class="command">{command}</code>
          </>
        ) : (
          rest
        )}
      </dd>
    </>
  );
}

function Verdict({ lead, summary }: { lead: Lead; summary: string }) {
  const [first = '', ...others] = lead.lines;
  const hasAdvice = lead.advice.length > 0;
  const advice = hasAdvice ? lead.advice : [{ text: first, tone: 'neutral' as const }];

  return (
    <section class="card verdict">
      {advice.map((each, index) => (
        <Advice key={index} {...each} isFirst={index === 0} />
      ))}
      <dl>
        {lead.next && <Line line={lead.next.text} command={lead.next.command} />}
        {(hasAdvice ? lead.lines : others).map((line, index) => (
          <Line key={index} line={line} />
        ))}
      </dl>
      <footer class="note">{summary}</footer>
    </section>
  );
}

export function Overview() {
  const { lead, summary, causes, caveats, charts, sections } = useResults().page;

  return (
    <>
      <Verdict lead={lead} summary={summary} />
      {causes && <SectionCard section={causes} look="causes" />}
      {caveats && <SectionCard section={caveats} look="caveats" />}
      <Charts charts={charts} />
      {sections.map((section) => (
        <SectionCard key={section.title} section={section} />
      ))}
    </>
  );
}
