import { Connection, isGrpcServiceError } from '@temporalio/client';
import { msToTs } from '@temporalio/common/lib/time';

const GRPC_NOT_FOUND = 5;

/** Whether the server at `address` is ready and has the namespace that only this project's server has. */
export async function isReady(address: string, marker: string): Promise<boolean | 'foreign'> {
  const connection = Connection.lazy({ address, interceptors: [] });

  try {
    return await connection.withDeadline(Date.now() + 2000, async () => {
      await connection.workflowService.describeNamespace({ namespace: marker });
      const config = { workflowExecutionRetentionTtl: msToTs('90 days') };
      await connection.workflowService.updateNamespace({ namespace: 'default', config });
      return true;
    });
  } catch (error) {
    const code: number | null = isGrpcServiceError(error) ? error.code : null;
    return code === GRPC_NOT_FOUND ? 'foreign' : false;
  } finally {
    await connection.close();
  }
}
