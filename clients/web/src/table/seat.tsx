import type { Player } from "@cardtable/client";
import { gameOf } from "../games";
import type { Frame } from "../live/frames";
import { isConnected, type Presence } from "../live/presence";
import { Name } from "../widgets/name";
import { nameOf } from "../words";
import { Bank, Countdown } from "./clocks";
import { placeOf } from "./places";

const MAX_BACKS = 13;

interface Props {
  frame: Frame;
  player: Player;
  /** Only at a live table. */
  presence?: Presence;
}

export function Seat({ frame, player, presence }: Props) {
  const { view, event, dueAt } = frame;
  const { seat, kind, cardCount } = player;
  const game = gameOf(view);
  const name = nameOf(view, seat);
  const hasBegun = view.status !== "GAME_STATUS_WAITING";
  const isToMove = view.turn === seat;
  const call = event?.seat === seat && game.callOf(view, event);
  const connected = presence && isConnected(view, seat, presence);
  const connection = connected ? "Connected" : "Offline";
  const backs = seat === view.seat ? 0 : Math.min(cardCount, MAX_BACKS);
  return (
    <li
      class={`seat ${placeOf(view, seat)}`}
      data-seat={seat}
      data-kind={kind}
      data-absent={player.away || player.awaited}
      aria-current={isToMove}
    >
      <div class="portrait">
        {Array.from({ length: backs }, (_, index) => (
          <span key={index} class="back" style={{ "--along": index - (backs - 1) / 2 }} />
        ))}
        <span class="avatar" aria-hidden="true">
          {kind === "PLAYER_KIND_BOT" && <Robot />}
          {kind === "PLAYER_KIND_PLAYER" && [...name][0]?.toUpperCase()}
        </span>
        {hasBegun && view.dealer === seat && (
          <span class="dealer" role="img" aria-label="Dealer" title="Dealer">
            D
          </span>
        )}
        {connected !== undefined && (
          <span
            class="dot"
            role="img"
            aria-label={connection}
            title={connection}
            data-on={connected}
          />
        )}
        {isToMove && dueAt && <Countdown dueAt={dueAt} />}
        {player.away && !call && <span class="call">Away</span>}
        {call && (
          <span class="call" aria-hidden="true">
            {call}
          </span>
        )}
      </div>
      <div class="plate">
        <Name
          text={kind === "PLAYER_KIND_OPEN" ? "Open" : name}
          title={player.bot ? `${name} (${player.bot} bot)` : name}
        />
        {hasBegun && (
          <p class="facts">
            <game.SeatFacts view={view} seat={seat} />
            {presence && kind !== "PLAYER_KIND_BOT" && <Bank frame={frame} player={player} />}
          </p>
        )}
      </div>
    </li>
  );
}

function Robot() {
  return (
    <svg viewBox="0 0 24 24" fill="currentColor" fill-rule="evenodd" aria-hidden="true">
      <path d="M11 3h2v4h4a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3H7a3 3 0 0 1-3-3v-7a3 3 0 0 1 3-3h4zM1 11h2v5H1zm20 0h2v5h-2zM8 10.5v3h2.5v-3zm5.5 0v3H16v-3zM9 16v1.3h6V16z" />
    </svg>
  );
}
