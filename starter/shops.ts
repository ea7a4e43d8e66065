const HOURS = { london: "9:00 to 18:00", paris: "10:00 to 19:00" };

/** The tool. It is deployed as a Lambda function, with whatever this file imports. */
export function openingHours({ shop }: { shop: keyof typeof HOURS }) {
  return { shop, hours: HOURS[shop] };
}
