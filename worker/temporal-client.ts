/** Temporal's client takes half a second to load. Modules that have work to do before then import this when they must. */
export {
  Client,
  Connection,
  isGrpcServiceError,
  ServiceError,
  WorkflowNotFoundError,
} from '@temporalio/client';
export { loadClientConnectConfig } from '@temporalio/envconfig';
