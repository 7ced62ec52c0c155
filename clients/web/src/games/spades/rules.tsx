import type { View } from "@cardtable/client";
import type { RuleOption } from "../game";
import { boardOf } from "./board";

export const options: RuleOption[] = [
  { field: "targetScore", label: "Play to", kind: "number", min: 1, max: 100_000 },
  { field: "maxHands", label: "Hands at most", kind: "number", min: 1, max: 1000 },
  { field: "nilBonus", label: "Nil bonus", kind: "number", min: 0, max: 1000 },
  { field: "losingScore", label: "Losing score", kind: "number", min: -100_000, max: -1 },
  {
    field: "firstLead",
    label: "First lead",
    kind: "choice",
    choices: {
      SPADES_FIRST_LEAD_TWO_OF_CLUBS: "Two of clubs",
      SPADES_FIRST_LEAD_LEFT_OF_DEALER: "Left of the dealer",
    },
  },
  {
    field: "blindBid",
    label: "Blind bid",
    kind: "choice",
    choices: {
      SPADES_BLIND_BID_NONE: "None",
      SPADES_BLIND_BID_SIX: "Blind six",
      SPADES_BLIND_BID_NIL: "Blind nil",
    },
  },
  {
    field: "bagPenalty",
    label: "Bag penalty",
    kind: "choice",
    choices: {
      SPADES_BAG_PENALTY_NONE: "None",
      SPADES_BAG_PENALTY_TENTH: "At the 10th",
      SPADES_BAG_PENALTY_ELEVENTH: "At the 11th",
    },
  },
  { field: "partnerships", label: "Players opposite are partners", kind: "switch" },
];

export function Help({ view }: { view: View }) {
  const { partnerships, nilBonus, bagPenalty, targetScore } = boardOf(view).rules ?? {};
  const costlyBag = bagPenalty === "SPADES_BAG_PENALTY_TENTH" ? "tenth" : "eleventh";
  return (
    <ul>
      <li>Bid the number of tricks that you expect to take.</li>
      {partnerships && <li>The player opposite is your partner, and your bids add up.</li>}
      <li>
        Follow suit if you can. The highest spade takes the trick, or else the highest card of the
        suit led.
      </li>
      <li>Spades cannot be led until one has been played, unless you hold nothing else.</li>
      <li>A bid made scores 10 a trick, and a bid missed loses as much.</li>
      <li>
        Each extra trick is a bag, worth 1 point.
        {bagPenalty !== "SPADES_BAG_PENALTY_NONE" && ` The ${costlyBag} bag costs 100.`}
      </li>
      {!!nilBonus && <li>Nil is a bid to take no tricks, for {nilBonus} points either way.</li>}
      <li>The highest score wins, once it reaches {targetScore}.</li>
      <li>“2 / 4” by a name means two tricks taken of four bid.</li>
    </ul>
  );
}
