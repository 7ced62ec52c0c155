import type { View } from "@cardtable/client";
import { useState } from "preact/hooks";
import { Button } from "../../widgets/button";
import { useHasLasted } from "../../widgets/delay";
import type { ControlsProps } from "../game";
import { bidText, blindNilBonus, boardOf } from "./board";

/** A tap that was meant for the screen before must not answer an offer that cannot be taken back. */
const SETTLING_MS = 500;

export function Controls(props: ControlsProps) {
  const { legal } = props.view;
  if (legal?.blindOffered) return <BlindOffer {...props} />;
  return legal?.bids.length ? <Bidding {...props} /> : null;
}

function Bidding({ view, moves: { send, pending } }: ControlsProps) {
  const bids = view.legal?.bids ?? [];
  const [tricks, setTricks] = useState(bids.length === 1 ? bids[0] : undefined);
  return (
    <form
      class="bidding"
      onSubmit={(event) => {
        event.preventDefault();
        if (tricks !== undefined) send({ tricks });
      }}
    >
      <fieldset aria-label="How many tricks?" disabled={!!pending}>
        {bids.map((bid, index) => (
          <label key={bid} class="option">
            <input
              type="radio"
              name="bid"
              checked={bid === tricks}
              data-first-choice={index === 0 || undefined}
              onChange={() => setTricks(bid)}
            />
            {bidText(view, { tricks: bid })}
          </label>
        ))}
      </fieldset>
      <button type="submit" class="primary" disabled={tricks === undefined || !!pending}>
        {tricks === undefined ? "Bid" : `Bid ${bidText(view, { tricks })}`}
      </button>
    </form>
  );
}

export const isBlindNil = (view: View) => boardOf(view).rules?.blindBid === "SPADES_BLIND_BID_NIL";

function BlindOffer({ view, moves: { send, pending } }: ControlsProps) {
  const isReady = useHasLasted(true, SETTLING_MS) && !pending;
  const bonus = blindNilBonus(view);
  const isNil = isBlindNil(view);
  const answer = (blind: boolean) => ({
    "aria-disabled": !isReady,
    onPress: () => isReady && send({ blind }),
  });
  return (
    <section class="panel offer" aria-label="Blind bid">
      <p>
        Bid to take <b>{isNil ? `no tricks, for ${bonus} points` : "six tricks, for 100 points"}</b>{" "}
        either way, before you see your cards?
      </p>
      <div class="actions">
        <Button {...answer(true)}>Bid blind {isNil ? "nil" : "six"}</Button>
        <Button class="primary" data-first-choice {...answer(false)}>
          See my cards
        </Button>
      </div>
    </section>
  );
}
