/** How a program reaches the gateway: its base URL, with no `/v1`, and its throwaway key. */
export interface GatewayAddress {
  url: string;
  token: string;
}

const SDKS = {
  anthropic: ({ url, token }: GatewayAddress) => ({ ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: token }),
  openai: ({ url, token }: GatewayAddress) => ({ OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: token }),
  gemini: ({ url, token }: GatewayAddress) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: token }),
};

/** The variables that point these vendors' SDKs at the gateway. */
export function sdkVariables(
  address: GatewayAddress,
  vendors: (keyof typeof SDKS)[],
): Record<string, string> {
  return Object.fromEntries(vendors.flatMap((vendor) => Object.entries(SDKS[vendor](address))));
}
