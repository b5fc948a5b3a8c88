import { textOf } from '../../../base/json.js';

/** The reply reached the output limit or the end of the model's context. Compatible servers borrow each other's words. */
export function isCutOff(reason: unknown): boolean {
  return /^(max_tokens|max_output_tokens|(model_)?length|model_context_window_exceeded)$/i.test(
    textOf(reason),
  );
}

/** The provider failed partway, and says so only in the reason. */
export function isFailure(reason: unknown): boolean {
  return /^(error|network_error|abort|insufficient_system_resource)$/.test(textOf(reason));
}
