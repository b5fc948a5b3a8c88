/** Temporal's client takes half a second to load, so modules with earlier work to do import this dynamically. */
export {
  Client,
  Connection,
  defaultGrpcRetryOptions,
  isGrpcServiceError,
  makeGrpcRetryInterceptor,
  ServiceError,
  WorkflowNotFoundError,
} from '@temporalio/client';
export { loadClientConnectConfig } from '@temporalio/envconfig';
