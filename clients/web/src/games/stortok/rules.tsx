import type { View } from "@cardtable/client";
import type { RuleOption } from "../game";
import { boardOf } from "./board";

export const options: RuleOption[] = [
  { field: "deals", label: "Deals", kind: "number", min: 1, max: 100 },
  { field: "plainFollowsSuit", label: "Plain cards must follow suit", kind: "switch" },
  { field: "pickUpEndsTrick", label: "A pick-up ends the trick", kind: "switch" },
  { field: "drawOnlyBelowFive", label: "Draw only up to five cards", kind: "switch" },
  { field: "openPile", label: "Finished tricks stay on the table", kind: "switch" },
];

export function Help({ view }: { view: View }) {
  const { plainFollowsSuit, pickUpEndsTrick, drawOnlyBelowFive, openPile } =
    boardOf(view).rules ?? {};
  return (
    <ul>
      <li>Get rid of your cards. The last player holding any is the Stortok, the great fool.</li>
      <li>
        On your turn, beat the top card or pick it up.
        {pickUpEndsTrick && " A pick-up ends the trick."}
      </li>
      <li>
        High trumps (gold) beat low trumps (silver), which beat plain cards. Otherwise the higher
        rank wins
        {plainFollowsSuit ? ", within the same suit." : ", whatever the plain suit."}
      </li>
      <li>
        After you play you draw a card, while the stock lasts
        {drawOnlyBelowFive && " and if you hold fewer than five"}.
      </li>
      <li>
        When everyone has played to a trick it {openPile ? "stays on the pile" : "is set aside"},
        and whoever completed it leads.
      </li>
    </ul>
  );
}
