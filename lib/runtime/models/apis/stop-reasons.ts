import { textOf } from '../../../base/json.js';

/**
 * Whether the reply hit the output limit or the end of the context. Compatible servers mix the APIs' names for that.
 */
export function isCutOff(reason: unknown): boolean {
  return /^(max_tokens|max_output_tokens|(model_)?length|model_context_window_exceeded)$/i.test(
    textOf(reason),
  );
}

/** Whether the finish reason means that the provider failed partway, which it may report in no other way. */
export function isFailure(reason: unknown): boolean {
  return /^(error|network_error|abort|insufficient_system_resource)$/.test(textOf(reason));
}
