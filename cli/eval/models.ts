import type { Model } from "../../bedrock/converse";
import type { Price } from "../../functions/protocol/price";
import { DEFAULT_REGION } from "../../local/account";
import { CannotRunError } from "../../local/errors";
import { selectModel, type SelectedModel } from "../../local/models/select";
import type { LocalSetup } from "../../local/setup";
import { judgeOf, type Judge } from "./judge";
import { redactor } from "./recording/fingerprint";
import { recorder } from "./recording/recorder";
import { replayer } from "./recording/replayer";
import type { Tape } from "./recording/tape";

export interface ModelOptions {
  model: string;
  judge?: string;
  record?: string;
  replay?: string;
  only?: string;
}

type Secrets = LocalSetup["secrets"];

/** Who answers for the agent and who judges it: live models, which may be recorded, or a recording. */
export interface Models {
  tape?: Tape;
  /** Set on a replay: the recording, and the model that it was made with. */
  replayed?: { file: string; model: Omit<SelectedModel, "model"> };
  judgeLabel?: string;
  /** What the agent calls in place of the model that `--model` names. */
  agent(model: Model, secrets: Secrets): Model;
  judge(region: string | undefined, secrets: Secrets): Promise<Judge | undefined>;
}

export const STAND_IN = "stand-in";

export function modelsOf({ model, judge, record, replay: file, only }: ModelOptions): Models {
  // A script cannot judge, and a judge has no stage to take a model's id from.
  if (judge !== undefined && !/^(bedrock|ollama|openai):./.test(judge))
    throw new CannotRunError(
      `"${judge}" cannot judge. --judge takes bedrock:ID, ollama:NAME or openai:NAME.`,
    );
  const replay =
    file === undefined ? undefined : replayer(file, { model: model === STAND_IN ? undefined : model, judge });
  const tape = record === undefined ? replay : recorder(record, { model, judge, only });
  const taped = (live: Model, secrets: Secrets) => tape?.over(live, redactor(secrets)) ?? live;
  const judgeLabel = replay?.judge === undefined ? judge : `${replay.judge}, replayed`;
  return {
    tape,
    replayed: replay && {
      file: replay.file,
      model: { label: replay.model, isStandIn: replay.model === STAND_IN },
    },
    judgeLabel,
    agent: taped,
    async judge(region = process.env.AWS_REGION || DEFAULT_REGION, secrets) {
      if (judgeLabel === undefined) return undefined;
      // A replay needs no key and no server.
      const { model: live } = selectModel(replay || !judge ? STAND_IN : judge, { region, setup: {} });
      return judgeOf(taped(live, secrets), await listPrice(replay?.judge ?? judge));
    },
  };
}

/** Only Bedrock's prices are known. The list is large, so it is loaded on demand. */
async function listPrice(flag = ""): Promise<Price | undefined> {
  const [, modelId] = /^bedrock:(.+)/.exec(flag) ?? [];
  if (!modelId) return undefined;
  const { resolvePrices } = await import("../../components/prices");
  return resolvePrices([modelId])[modelId];
}
