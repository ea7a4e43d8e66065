import { array, boolean, object, string } from "zod";

/** Passing the whole namespace would keep all of zod in a peer's bundle. Ours holds only these members too. */
export const z = { array, boolean, object, string };
