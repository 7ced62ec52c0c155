import type { GameEvent, Result, View } from "@cardtable/client";
import { sorted, spoken, suitName, suitOf } from "../../cards/names";
import { counted, figure, nameOf, signed, who, whoAll } from "../../words";
import type { GameUi } from "../game";
import { Controls, isBlindNil } from "./bidding";
import { apply, bidText, boardOf, trumpOf } from "./board";
import { Centre } from "./centre";
import { passPrompt, reminder } from "./passing";
import { Notes, Summary } from "./scores";

/** A limit on hands is mentioned only if a game is likely to reach it. */
const LONG_GAME_HANDS = 50;

const partnerOf = (view: View, seat: number) =>
  boardOf(view).rules?.partnerships ? (seat + 2) % 4 : undefined;

function narrate(view: View, event: GameEvent): string | undefined {
  const { bid, blindOffered, blindDeclined, broken, cardPassed, handScored } = event.spades ?? {};
  const subject = who(view, event.seat);
  if (event.trickEnded) return `${subject} took the trick.`;
  if (bid) return `${subject} bid ${bidText(view, bid)}.`;
  if (blindOffered) return `${whoAll(view, blindOffered.seats)} may bid blind.`;
  if (blindDeclined) return `${subject} did not bid blind.`;
  if (broken) return "Spades are broken.";
  if (cardPassed) {
    const { card, receiver } = cardPassed;
    const to = receiver === view.seat ? "you" : nameOf(view, receiver);
    return `${subject} passed ${card ? `the ${spoken(card)}` : "a card"} to ${to}.`;
  }
  if (!handScored) return undefined;
  const sides = handScored.sides.map((s) => `${whoAll(view, s.seats)} ${signed(s.points)}`);
  return `Hand ${handScored.handNumber}: ${sides.join(", ")}.`;
}

function prompt(view: View): string {
  const { trick, trumps } = boardOf(view);
  const led = trick?.cards[0];
  if (view.legal?.blindOffered) return "Your turn: bid blind?";
  if (view.legal?.bids.length) return "Your turn to bid";
  if (!led) return passPrompt(view) ?? "Your turn to lead";
  return `Your turn: ${suitName(trumps.includes(led) ? "S" : suitOf(led))} were led`;
}

function progress(view: View): string {
  const { handNumber, rules, spadesBroken } = boardOf(view);
  if (view.result) return "Game over";
  const { maxHands = LONG_GAME_HANDS, targetScore } = rules ?? {};
  const hand = `Hand ${handNumber || 1}${maxHands < LONG_GAME_HANDS ? ` of ${maxHands}` : ""}`;
  return `${hand} · ${spadesBroken ? "spades broken" : `to ${targetScore}`}`;
}

function ending(view: View, { reason, winners, points }: Result): string {
  const { targetScore = 0, maxHands = 0, losingScore = 0 } = boardOf(view).rules ?? {};
  if (reason === "END_REASON_BOSTON") return "A Boston: every trick was bid and taken.";
  if (reason === "END_REASON_LAST_DEAL") {
    return `The limit of ${counted(maxHands, "hand")} was reached, so the highest score wins.`;
  }
  const seatsWith = (test: (score: number) => boolean) =>
    [...points.keys()].filter((seat) => test(points[seat] ?? 0));
  if (reason === "END_REASON_LOSING_SCORE") {
    const fallen = seatsWith((score) => score <= losingScore);
    return `${whoAll(view, fallen)} fell to the losing score of ${figure(losingScore)}.`;
  }
  return seatsWith((score) => score >= targetScore).length > winners.length
    ? `More than one side reached ${targetScore}, so the highest score wins.`
    : `${whoAll(view, winners)} reached ${targetScore}.`;
}

function SeatFacts({ view, seat }: { view: View; seat: number }) {
  const { bids, tricksWon, scores } = boardOf(view);
  const [bid, won = 0] = [bids[seat], tricksWon[seat]];
  const isPartner = view.seat !== undefined && partnerOf(view, seat) === view.seat;
  return (
    <>
      {bid?.tricks !== undefined && (
        <span class="tally" role="img" aria-label={`bid ${bidText(view, bid)}, took ${won}`}>
          {won} / {bidText(view, bid)}
        </span>
      )}
      <span>{figure(scores[seat] ?? 0)} pts</span>
      {isPartner && <span class="partner">Partner</span>}
    </>
  );
}

export const spades: GameUi = {
  title: "Spades",
  emblem: ["QS", "KS", "AS"],
  legend:
    "“2 / 4” by a name means two tricks taken of four bid. The score sheet has each side’s bags after each hand. With jokers, every spade is tinted gold.",
  apply,
  withSheetOf: (view, before) => ({
    ...view,
    spades: { ...boardOf(view), scoreSheet: boardOf(before).scoreSheet },
  }),
  roleOf({ spades }) {
    if (spades?.handScored) return "roundEnd";
    return spades?.bid || spades?.blindDeclined || spades?.cardPassed ? "move" : undefined;
  },
  stageOf(view) {
    const { handNumber, bids } = boardOf(view);
    if (!handNumber) return "undealt";
    return handNumber === 1 && bids.every((bid) => bid.tricks === undefined) ? "dealt" : "played";
  },
  narrate,
  progress,
  prompt,
  reminder,
  nameOfMove(view, { tricks, blind }) {
    if (tricks !== undefined) return `bid ${bidText(view, { tricks })}`;
    return blind ? `bid blind ${isBlindNil(view) ? "nil" : "six"}` : "see your cards";
  },
  ending,
  callOf(view, { spades }) {
    if (spades?.blindDeclined) return "Not blind";
    return spades?.bid && (spades.bid.blind ? "Blind!" : `Bid ${bidText(view, spades.bid)}`);
  },
  sorted: (view, cards) => sorted(cards, "DCHS", boardOf(view).trumps),
  trumpOf,
  partnerOf,
  Centre,
  Controls,
  SeatFacts,
  Summary,
  Notes,
};
