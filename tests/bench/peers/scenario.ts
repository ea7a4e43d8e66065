/** The one agent that every library runs, and what its scripted model says. */
export const MODEL = "us.anthropic.claude-sonnet-4-5-20250929-v1:0";

const INSTRUCTION_CHARACTERS = 8000;

const policies = Array.from(
  { length: 80 },
  (_, line) =>
    `Goods of line ${line + 1} may be returned within ${14 + line} days if unused, and are refunded to the card that paid for them.`,
);

export const INSTRUCTION = ["You help a shop's customers with their own orders.", ...policies]
  .join("\n")
  .slice(0, INSTRUCTION_CHARACTERS);

export interface ScriptedTurn {
  question: string;
  /** The order to look up first, if any. */
  order?: string;
  reply: { message: string; orders: { id: string; status: string }[]; needsHuman: boolean };
}

function lookUp(order: string): ScriptedTurn {
  const message =
    `Order ${order} has shipped. It left our warehouse on Monday with the two items that you chose, a desk lamp and a spare bulb, ` +
    "and the carrier expects to deliver it on Thursday before six. You will get a text on the morning with a one-hour window.";
  return {
    question: `Could you tell me where my order ${order} is, and when it will come?`,
    order,
    reply: { message, orders: [{ id: order, status: "shipped" }], needsHuman: false },
  };
}

function policy(line: number): ScriptedTurn {
  const message =
    `Yes. Goods of line ${line} can come back within ${13 + line} days, as long as they are unused. Pack them in the box that they came in, ` +
    "and we will refund the card that paid for them once the parcel reaches us. Tell me if you would like to start a return.";
  return {
    question: `Can I send back something from line ${line} if I change my mind?`,
    reply: { message, orders: [], needsHuman: false },
  };
}

/** Seven of the ten need the tool. */
export const TURNS = Array.from({ length: 10 }, (_, turn) =>
  turn % 3 === 2 ? policy(turn) : lookUp(`A10${turn}`),
);
