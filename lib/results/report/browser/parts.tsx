/** Small pieces that several views use. */
import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { Tone } from '../document.js';
import type { PageChart } from '../page/data.js';
import { usePrinting } from './hooks.js';

export function Pill({ tone, children }: { tone: Tone; children: ComponentChildren }) {
  return <span class={`pill ${tone}`}>{children}</span>;
}

export function Shaded({ score, children }: { score: number; children?: ComponentChildren }) {
  return (
    <span class="shaded" style={`--shade:${Math.max(0, score).toFixed(2)}`}>
      {children ?? score.toFixed(2)}
    </span>
  );
}

/** A line's words before its first colon, and the rest. */
export function splitLine(line: string): [head: string, rest: string] {
  const [head = '', ...rest] = line.split(': ');
  return [head, rest.join(': ')];
}

/** A line such as "Adopt index: …", with its opening in bold. */
export function BoldOpening({ line }: { line: string }) {
  const [head, rest] = splitLine(line);
  return (
    <>
      <strong>{rest === '' ? head : `${head}:`}</strong> {rest}
    </>
  );
}

export function Problem({ error }: { error?: string }) {
  return error === undefined ? null : (
    <p class="card problem bad" role="alert">
      {error}
    </p>
  );
}

/** Stands in for data that has not come. */
export function Waiting({ error }: { error?: string }) {
  return error === undefined ? <p class="note waiting">Reading…</p> : <Problem error={error} />;
}

/** A wide or long table scrolls by itself under its headings, and takes focus so that a keyboard can scroll it. */
export function Scroll({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <div class="scroll" tabIndex={0} role="group" aria-label={label}>
      {children}
    </div>
  );
}

interface FoldedProps {
  summary: ComponentChildren;
  startsOpen?: boolean;
  class?: string;
  /** A function is called only once the content is wanted, for content that is slow to lay out. */
  children: ComponentChildren | (() => ComponentChildren);
}

export function Folded({ summary, startsOpen = false, children, ...rest }: FoldedProps) {
  const [choice, setChoice] = useState<boolean>();
  const isPrinting = usePrinting();
  const isOpen = isPrinting || (choice ?? startsOpen);
  const onToggle = ({ currentTarget: { open } }: { currentTarget: HTMLDetailsElement }) => {
    if (open !== isOpen) setChoice(open);
  };

  return (
    <details class={rest.class} open={isOpen} onToggle={onToggle}>
      <summary>{summary}</summary>
      {typeof children === 'function' ? isOpen && (children as () => ComponentChildren)() : children}
    </details>
  );
}

export function Charts({ charts }: { charts: PageChart[] }) {
  return (
    <div class="figures">
      {charts.map(({ title, caption, svg }) => (
        <figure class="card" key={title}>
          <figcaption>
            <h2>{title}</h2>
            <p class="note">{caption}</p>
          </figcaption>
          <div class="plot" dangerouslySetInnerHTML={{ __html: svg }} />
        </figure>
      ))}
    </div>
  );
}

interface ChoiceProps {
  label: string;
  value: string | undefined;
  /** The words for no choice, where that is allowed. */
  any?: string;
  options: (string | [value: string, text: string])[];
  onChoose: (value: string) => void;
}

export function Choice({ label, value = '', any, options, onChoose }: ChoiceProps) {
  const given = options.map((option) => (typeof option === 'string' ? [option, option] : option));
  // An address may name something that no cell has yet.
  const stray = value === '' || given.some(([each]) => each === value) ? [] : [[value, value]];

  return (
    <select aria-label={label} value={value} onChange={({ currentTarget }) => onChoose(currentTarget.value)}>
      {any !== undefined && <option value="">{any}</option>}
      {[...given, ...stray].map(([each, text]) => (
        <option key={each} value={each}>
          {text}
        </option>
      ))}
    </select>
  );
}
