export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

/** Why this cannot be a server's address. It never quotes the address, which may hold a key. */
export function addressProblem(address: string): string | undefined {
  const url = URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol))
    return 'must be a Streamable HTTP address, such as "https://example.com/mcp"';
  if (url.username || url.password) return "may not hold a user or a password. Give them in `headers`";
  if (url.protocol === "http:" && !isLoopback(url))
    return "must use https, since http would send the headers unencrypted. Only a loopback address may use http";
  return undefined;
}
