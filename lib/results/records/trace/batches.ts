import * as z from 'zod';
import type { Plan } from '../../../domain/plan.js';
import { BATCH_CLOSING, batchOpening } from './otlp.js';

const TRACE_VERSION = 1;
/** Well under the 4 MB that collectors take in one request by default. */
const BATCH_CHARACTERS = 1_000_000;

/** The characters of some spans before their first line break, and after their last. `tail` is null with no break. */
export const extentSchema = z.object({ head: z.number(), tail: z.number().nullable() });
export type Extent = z.infer<typeof extentSchema>;

/** Decides where a trace's lines break. Each line is one export request, of a bounded size. */
export class Batcher {
  readonly opening: string;
  readonly closing = `${BATCH_CLOSING}\n`;
  /** The size of the first line, once it has ended. */
  private first: number | null = null;
  private current = 0;

  constructor(plan: Plan) {
    this.opening = batchOpening({
      'service.name': 'assay',
      'service.version': plan.assayVersion,
      'assay.run': plan.id,
      'assay.schema_version': TRACE_VERSION,
    });
  }

  /** The text that goes before spans whose first line has `head` characters. */
  separatorBefore(head: number): string {
    if (this.current === 0) return '';
    return this.overflows(head) ? this.closing + this.opening : ',';
  }

  add({ head, tail }: Extent): void {
    if (this.overflows(head)) this.startLine(0);
    this.current += head;
    if (tail !== null) this.startLine(tail);
  }

  /** Of all that has been added. */
  extent(): Extent {
    return this.first === null
      ? { head: this.current, tail: null }
      : { head: this.first, tail: this.current };
  }

  /** Whether spans whose first line has `head` characters must start a new line. */
  overflows(head: number): boolean {
    return this.current > 0 && this.current + head > BATCH_CHARACTERS;
  }

  private startLine(characters: number): void {
    this.first ??= this.current;
    this.current = characters;
  }
}
