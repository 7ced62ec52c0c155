import type { Move, View } from "@cardtable/client";
import { useState } from "preact/hooks";
import { Card } from "../../cards/card";
import { directionOf } from "../../table/places";
import { Button } from "../../widgets/button";
import { who } from "../../words";
import type { CentreProps } from "../game";
import { bidText, boardOf } from "./board";

interface ChoiceProps {
  view: View;
  onMove: (move: Move) => void;
}

export function Centre({ frame: { view, event }, onMove }: CentreProps) {
  if (onMove && view.legal?.blindOffered) return <BlindOffer view={view} onMove={onMove} />;
  if (onMove && view.legal?.bids.length) return <Bidding view={view} onMove={onMove} />;

  const board = boardOf(view);
  const {
    leader = 0,
    cards = [],
    winner,
  } = (event?.trickEnded ? board.lastTrick : board.trick) ?? {};
  const swept = winner !== undefined;
  return (
    <ol
      class={`trick ${swept ? "swept" : ""}`}
      style={swept ? directionOf(view, winner, "to") : undefined}
      aria-label="The trick"
    >
      {cards.map((card, index) => {
        const seat = (leader + index) % view.players.length;
        return (
          <li key={card} class={seat === winner ? "best" : ""} style={directionOf(view, seat)}>
            <span class="unseen">{who(view, seat)}: </span>
            <Card card={card} />
          </li>
        );
      })}
    </ol>
  );
}

function Bidding({ view, onMove }: ChoiceProps) {
  const [tricks, setTricks] = useState<number>();
  return (
    <form
      class="panel bidding"
      onSubmit={(event) => {
        event.preventDefault();
        if (tricks !== undefined) onMove({ tricks });
      }}
    >
      <fieldset>
        <legend>How many tricks?</legend>
        {view.legal?.bids.map((bid, index) => (
          <label key={bid} class="option">
            <input
              type="radio"
              name="bid"
              checked={bid === tricks}
              data-first-choice={index === 0 || undefined}
              onChange={() => setTricks(bid)}
            />
            {bidText(view, { tricks: bid, blind: false })}
          </label>
        ))}
      </fieldset>
      <button type="submit" class="primary" disabled={tricks === undefined}>
        {tricks === undefined ? "Choose a bid" : `Bid ${bidText(view, { tricks, blind: false })}`}
      </button>
    </form>
  );
}

function BlindOffer({ view, onMove }: ChoiceProps) {
  const isNil = boardOf(view).rules?.blindBid === "SPADES_BLIND_BID_NIL";
  return (
    <section class="panel" aria-label="Blind bid">
      <p>
        You are far behind. Bid to take{" "}
        <b>{isNil ? "no tricks, for 200 points" : "six tricks, for 100 points"}</b> either way,
        before you see your cards?
      </p>
      <Button onPress={() => onMove({ blind: true })}>Bid blind {isNil ? "nil" : "six"}</Button>
      <Button class="primary" data-first-choice onPress={() => onMove({ blind: false })}>
        See my cards
      </Button>
    </section>
  );
}
