import { executeChild, proxyActivities } from '@temporalio/workflow';

const STEPS = 6;

const { nothing } = proxyActivities<{ nothing: () => Promise<void> }>({ startToCloseTimeout: '1 minute' });

export async function bareCell(): Promise<void> {
  for (let step = 0; step < STEPS; step++) await nothing();
}

export async function bareMatrix(cells: number, atATime: number): Promise<void> {
  let started = 0;

  async function oneAfterAnother(): Promise<void> {
    while (started++ < cells) await executeChild(bareCell);
  }
  await Promise.all(Array.from({ length: atATime }, oneAfterAnother));
}
