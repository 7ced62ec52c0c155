import type { GameEvent, View } from "@cardtable/client";
import { spoken, suitName, withSuitSymbols } from "../../cards/names";
import { Button } from "../../widgets/button";
import { counted, who, whoAll } from "../../words";
import type { ControlsProps, GameUi } from "../game";
import { apply, boardOf, trumpOf } from "./board";
import { Centre } from "./centre";
import { inOrder, Notes, Summary } from "./scores";

function narrate(view: View, event: GameEvent): string | undefined {
  const { trumpsTurned: trumps, dealEnded } = event.stortok ?? {};
  if (trumps) {
    const suits = `${suitName(trumps.high)} are high trumps and ${suitName(trumps.low)} low`;
    return `The ${spoken(trumps.turnedCard)} was turned up: ${suits}.`;
  }
  if (dealEnded) return `${who(view, dealEnded.loser)} lost the deal.`;
  return event.trickEnded?.cards.length ? "The trick was set aside." : undefined;
}

function prompt(view: View): string {
  const { leading, trick } = boardOf(view);
  const top = withSuitSymbols(trick.at(-1) ?? "");
  if (leading) return "Your turn to lead";
  return view.legal?.cards.length ? `Your turn: beat ${top}` : `You cannot beat ${top}`;
}

function Controls({ view: { legal }, moves: { send, pending } }: ControlsProps) {
  if (!legal?.pickUp) return null;
  const isForced = !legal.cards.length;
  return (
    <Button
      class={isForced ? "primary" : ""}
      data-first-choice={isForced || undefined}
      disabled={!!pending}
      onPress={() => send({ pickUp: true })}
    >
      Pick up
    </Button>
  );
}

function SeatFacts({ view, seat }: { view: View; seat: number }) {
  const { out, losses, rules } = boardOf(view);
  function tally() {
    if (view.result?.losers.includes(seat)) return <span class="tally">Stortok</span>;
    if (out.includes(seat)) return <span class="tally gain">Safe</span>;
    return <span class="tally">{counted(view.players[seat]?.cardCount ?? 0, "card")}</span>;
  }
  return (
    <>
      {tally()}
      {rules?.deals !== 1 && <span>lost {losses[seat]}</span>}
    </>
  );
}

export const stortok: GameUi = {
  title: "Stortok",
  emblem: ["6D", "9H", "JH"],
  legend: "High trumps are tinted gold, and low trumps silver.",
  apply,
  withSheetOf: (view, before) => ({
    ...view,
    stortok: { ...boardOf(view), scoreSheet: boardOf(before).scoreSheet },
  }),
  roleOf({ stortok }) {
    if (stortok?.dealEnded) return "roundEnd";
    return stortok?.trumpsTurned ? "reveal" : undefined;
  },
  stageOf(view) {
    const { dealNumber, trick, trumps, setAside, knownCards } = boardOf(view);
    if (!dealNumber) return "undealt";
    const hasLeftTable = setAside.length > 0 || knownCards.some(({ cards }) => cards.length);
    const isAsDealt = dealNumber === 1 && trick.join() === trumps?.turnedCard && !hasLeftTable;
    return isAsDealt ? "dealt" : "played";
  },
  narrate,
  progress(view) {
    const { dealNumber, rules } = boardOf(view);
    return `Deal ${dealNumber || 1} of ${rules?.deals}`;
  },
  prompt,
  nameOfMove: () => "pick up",
  ending(view, { winners, losers }) {
    if (boardOf(view).rules?.deals === 1) return "The last player holding cards loses.";
    if (!losers.length) return "Everyone lost as many deals.";
    return `${whoAll(view, losers)} lost the most deals. ${whoAll(view, winners)} lost the fewest, and won.`;
  },
  loserTitle: "the Stortok",
  callOf: (_, event) => (event.pickedUp ? "Pick up" : undefined),
  sorted: inOrder,
  isOut: (view) => boardOf(view).out.some((seat) => seat === view.seat),
  trumpOf,
  Centre,
  Controls,
  SeatFacts,
  Summary,
  Notes,
};
