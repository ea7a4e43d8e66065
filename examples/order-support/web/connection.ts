// local/serve.mjs fills these in.
declare const CHAT_URL: string;
declare const LOCAL_TOKEN: string;

/** On your own site, give the stack's `url` output, and a function that returns the customer's current JWT. */
export const connection = { url: CHAT_URL, token: () => LOCAL_TOKEN };
