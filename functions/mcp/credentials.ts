/** A shorter value, such as a team's name, may well be in a server's answers for another reason. */
const MIN_CREDENTIAL_LENGTH = 12;

/** Each header's value, and the token after a scheme such as `Bearer`. The longest come first. */
export function credentialsIn(headers: Record<string, string>, minLength = MIN_CREDENTIAL_LENGTH): string[] {
  return Object.values(headers)
    .flatMap((value) => [value.trim(), ...value.trim().split(/\s+/).slice(1)])
    .filter((text) => text.length >= minLength)
    .toSorted((a, b) => b.length - a.length);
}

export function hidden(text: string, credentials: readonly string[]): string {
  return credentials.reduce((rest, credential) => rest.replaceAll(credential, "[hidden]"), text);
}
