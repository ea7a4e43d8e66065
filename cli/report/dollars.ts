/** To three significant digits, so that a cheap call never shows as free. */
export function dollars(usd: number | undefined): string {
  return usd === undefined ? "unknown" : `$${usd.toLocaleString("en-US", { maximumSignificantDigits: 3 })}`;
}
