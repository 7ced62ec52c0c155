import type { View } from "@cardtable/client";
import { Chips } from "../../table/chips";
import { Name } from "../../widgets/name";
import { counted, figure, signed, who, whoAll } from "../../words";
import { type Board, bidText, boardOf, nilStake } from "./board";
import { Passes } from "./passing";

type Hand = Board["scoreSheet"][number];
type Side = Hand["sides"][number];

const bidsOf = (view: View, hand: Hand, { seats }: Side) =>
  seats.map((seat) => bidText(view, hand.bids[seat] ?? {})).join("+");

const takenBy = (hand: Hand, { seats }: Side) => seats.map((s) => hand.tricksWon[s]).join("+");

/** Each nil of a side, and what came of it. The server's figure is their sum. */
function nils(view: View, hand: Hand, { seats }: Side) {
  return seats.flatMap((seat) => {
    const [bid = {}, taken = 0] = [hand.bids[seat], hand.tricksWon[seat]];
    const stake = nilStake(view, bid);
    return stake ? { seat, name: bidText(view, bid), taken, points: taken ? -stake : stake } : [];
  });
}

/** A side's points, part by part. */
function workings(view: View, hand: Hand, side: Side): string[] {
  const { contract, contractMade, contractPoints, newBags, bagPenalty } = side;
  return [
    contractPoints && `${contractMade ? "made" : "missed"} ${contract}: ${signed(contractPoints)}`,
    ...nils(view, hand, side).map(({ seat, name, taken, points }) => {
      const outcome = taken ? `took ${taken} on a ${name}` : `made a ${name}`;
      return `${who(view, seat)} ${outcome}: ${signed(points)}`;
    }),
    newBags && `${counted(newBags, "bag")}: ${signed(newBags)}`,
    bagPenalty && `too many bags: ${signed(bagPenalty)}`,
  ].filter((part) => part !== 0);
}

function Names({ view, seats }: { view: View; seats: number[] }) {
  return seats.map((seat) => <Name key={seat} text={who(view, seat)} />);
}

export function Summary({ view }: { view: View }) {
  const hand = boardOf(view).lastHand;
  if (!hand) return null;
  return (
    <table class="summary">
      <caption>Hand {hand.handNumber}</caption>
      <thead>
        <tr>
          <td />
          {["Bid", "Took", "Points", "Score", "Bags"].map((heading) => (
            <th key={heading} scope="col">
              {heading}
            </th>
          ))}
        </tr>
      </thead>
      {hand.sides.map((side) => (
        <tbody key={side.seats[0]}>
          <tr>
            <th scope="row" class="wide">
              <Names view={view} seats={side.seats} />
            </th>
            <td>{bidsOf(view, hand, side)}</td>
            <td>{takenBy(hand, side)}</td>
            <td class={side.points < 0 ? "loss" : "gain"}>{signed(side.points)}</td>
            <td>
              <b>{figure(side.score)}</b>
            </td>
            <td>{side.bags}</td>
          </tr>
          {workings(view, hand, side).length > 0 && (
            <tr>
              <td colSpan={6}>
                <small class="workings">
                  {workings(view, hand, side).map((part) => (
                    <span key={part}>{part}</span>
                  ))}
                </small>
              </td>
            </tr>
          )}
        </tbody>
      ))}
    </table>
  );
}

function Sheet({ view }: { view: View }) {
  const { scoreSheet, scores, bags, rules } = boardOf(view);
  const sides = rules?.partnerships ? [0, 1].map((s) => [s, s + 2]) : scores.map((_, s) => [s]);
  const footer = (heading: string, bySeat: number[]) => (
    <tr>
      <th scope="row">{heading}</th>
      {sides.map(([seat = 0]) => (
        <td key={seat}>{figure(bySeat[seat] ?? 0)}</td>
      ))}
    </tr>
  );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
    <section class="sheet" aria-label="Score sheet" tabIndex={0}>
      <table>
        <caption>Score sheet</caption>
        <thead>
          <tr>
            <th scope="col" class="first">
              Hand
            </th>
            {sides.map((seats) => (
              <th key={seats[0]} scope="col" data-seat={seats[0]} title={whoAll(view, seats)}>
                <Names view={view} seats={seats} />
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rules?.start && (
            <tr>
              <th scope="row">Start</th>
              {sides.map(([seat = 0]) => (
                <td key={seat}>
                  {figure(rules.start?.scores[seat] ?? 0)}
                  <small>{counted(rules.start?.bags[seat] ?? 0, "bag")}</small>
                </td>
              ))}
            </tr>
          )}
          {scoreSheet.map((hand) => (
            <tr key={hand.handNumber}>
              <th scope="row">{hand.handNumber}</th>
              {hand.sides.map((side) => (
                <td key={side.seats[0]} title={workings(view, hand, side).join(", ")}>
                  <span class={side.points < 0 ? "loss" : "gain"}>{signed(side.points)}</span>
                  <small>
                    {takenBy(hand, side)} / {bidsOf(view, hand, side)}
                  </small>
                  {nils(view, hand, side).map(({ seat, points }) => (
                    <small key={seat} class="nil">
                      {side.seats.length > 1 && <Name text={who(view, seat)} />}
                      nil {signed(points)}
                    </small>
                  ))}
                  {side.bagPenalty < 0 && <small>bags {signed(side.bagPenalty)}</small>}
                  <small>{counted(side.bags, "bag")}</small>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
        <tfoot>
          {footer("Score", scores)}
          {footer("Bags", bags)}
        </tfoot>
      </table>
    </section>
  );
}

export function Notes({ view }: { view: View }) {
  const { lastTrick, passing } = boardOf(view);
  return (
    <>
      <Sheet view={view} />
      {passing && (
        <section>
          <h2>Passed in this hand</h2>
          <Passes view={view} />
        </section>
      )}
      {lastTrick && (
        <section>
          <h2>Last trick</h2>
          <p>
            {who(view, lastTrick.winner)} took <Chips view={view} cards={lastTrick.cards} />
          </p>
        </section>
      )}
    </>
  );
}
