import type { LocalSetup } from "bedrock-stages/testing";
import { sampleServices } from "./news/local/services";
import { newsStandIn } from "./news/local/stand-in";

/** What stands in for the outside world on this machine. None of it is deployed. */
export default {
  model: newsStandIn,
  services: sampleServices,
  // Only --live-tools needs the real key: the sample index takes any.
  secrets: { newsApiKey: process.env.NEWSAPI_KEY },
} satisfies LocalSetup;
