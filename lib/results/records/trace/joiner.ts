import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import type { Plan } from '../../../domain/plan.js';
import type { Draft } from '../../../storage/store/drafts.js';
import { Batcher } from './batches.js';
import type { PartInfo, SpanSink } from './parts.js';
import { readRange, type PartSource } from './sources.js';

type Written = Pick<PartInfo, 'bytes' | 'extent'>;

/**
 * Joins compressed parts into a trace without opening them. A gzip file may have any number of members, and reads as
 * their texts in a row, so the commas and line breaks between parts are small members of their own.
 */
export class Joiner {
  private readonly batcher: Batcher;
  private readonly members = new Map<string, Buffer>();
  private readonly hash = createHash('sha256');
  private bytes = 0;

  constructor(
    plan: Plan,
    private readonly draft: Draft,
  ) {
    this.batcher = new Batcher(plan);
  }

  open(): Promise<void> {
    return this.writeText(this.batcher.opening);
  }

  /** Gives the SHA-256 of the whole trace. */
  async close(): Promise<string> {
    await this.writeText(this.batcher.closing);
    return this.hash.digest('hex');
  }

  /** Adds the part that `write` makes, and tells where in the trace it begins. */
  async add<Info extends Written>(
    write: (sink: SpanSink) => Promise<Info>,
  ): Promise<Info & { offset: number }> {
    const begin = (head: number) => this.writeText(this.batcher.separatorBefore(head));
    const info = await write({ begin, write: (bytes) => this.write(bytes) });

    this.batcher.add(info.extent);
    return { ...info, offset: this.bytes - info.bytes };
  }

  copy({ file, offset, info }: PartSource): Promise<PartInfo & { offset: number }> {
    return this.add(async (sink) => {
      await sink.begin?.(info.extent.head);
      for await (const bytes of readRange(file, offset, info.bytes)) await sink.write(bytes);
      return info;
    });
  }

  private async writeText(text: string): Promise<void> {
    if (text === '') return;

    const member = this.members.get(text) ?? gzipSync(text);
    this.members.set(text, member);
    await this.write(member);
  }

  private async write(bytes: Buffer): Promise<void> {
    const writing = this.draft.write(bytes);
    this.hash.update(bytes);
    this.bytes += bytes.length;
    await writing;
  }
}
