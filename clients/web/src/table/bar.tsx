import type { View } from "@cardtable/client";
import { gameOf } from "../games";
import { endsRound, type Frame } from "../live/frames";
import { nameOfMove } from "../live/narrate";
import { isConnected, type Presence } from "../live/presence";
import type { LiveGame } from "../live/use-live";
import type { Moves } from "../live/use-moves";
import { Button } from "../widgets/button";
import { useAction } from "../widgets/hooks";
import { Alert } from "../widgets/page";
import { nameOf } from "../words";
import { openSeats } from "./seating";

/** What is said and offered between the table and the hand. */
export function Bar({ live, moves }: { live: LiveGame; moves: Moves }) {
  const { game, frame, newest, connected, presence, timeout, canSkip, director, feed } = live;
  const { view } = frame;
  const { Controls, isOut, reminder } = gameOf(view);
  const { run, error } = useAction();
  const isPlaying = view.status === "GAME_STATUS_PLAYING";
  const isAway =
    isPlaying && newest.view.players.some(({ seat, away }) => away && seat === view.seat);
  const note = isAway ? "A bot is playing for you." : (timeout ?? reminder?.(view));
  const lost = connected ? undefined : "Connection lost. Reconnecting…";
  const comeBack = async () => feed.expect((await game.setAway({ away: false })).view.version);
  return (
    <>
      <Alert text={(moves.pending && moves.problem) ?? lost ?? moves.problem ?? error} />
      {isPlaying && note && <p class="note">{note}</p>}
      <p class={view.yourTurn && !moves.pending ? "prompt yours" : "prompt"}>
        <span role="status">{view.yourTurn && prompt(view, moves)}</span>
        {!view.yourTurn && goingsOn(frame, presence)}
      </p>
      {view.yourTurn && view.allowHints && !moves.pending && (
        <Button class={moves.hint && "hinted"} aria-live="polite" onPress={moves.askForHint}>
          {moves.hint ? `Hint: ${nameOfMove(view, moves.hint)}` : "Hint"}
        </Button>
      )}
      {view.yourTurn && <Controls view={view} moves={moves} />}
      {isAway && (
        <Button class="primary" data-first-choice onPress={() => run(comeBack)}>
          I’m back
        </Button>
      )}
      {canSkip && isOut?.(view) && !endsRound(frame.event) && (
        <Button onPress={() => director.skip()}>Skip ahead</Button>
      )}
    </>
  );
}

const prompt = (view: View, { pending }: Moves) =>
  pending ? `Sending: ${nameOfMove(view, pending)}…` : gameOf(view).prompt(view);

function goingsOn({ view, event, said }: Frame, presence: Presence): string | undefined {
  if (view.status !== "GAME_STATUS_PLAYING" || view.paused || endsRound(event)) return undefined;
  if (view.turn === undefined) return said;
  if (openSeats(view).includes(view.turn)) return "Waiting for someone to take the open seat";
  const isOffline = isConnected(view, view.turn, presence) === false;
  const isHoldingUp = isOffline && !view.players[view.turn]?.away;
  const toMove = `${nameOf(view, view.turn)} to move${isHoldingUp ? ", but is offline" : ""}`;
  return view.seat === undefined ? `Watching. ${toMove}` : toMove;
}
