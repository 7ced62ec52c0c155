import type { GameEvent, Player, View } from "@cardtable/client";
import { gameOf } from "../games";

/**
 * The view just after an event. The server sends a view only with its newest version, so this
 * fills in the moments between: it copies what the event says, and decides nothing.
 */
export function apply(before: View, event: GameEvent): View {
  const view = { ...before, turn: undefined, yourTurn: false, legal: undefined };
  return gameOf(view).apply({ ...view, ...changesOf(view, event) }, event);
}

function changesOf(view: View, event: GameEvent): Partial<View> {
  const { seat, dealt, cardPlayed, drew, pickedUp } = event;
  const { seatChanged, awayChanged, gameCreated, gameOver } = event;
  const withSeat = (change: (player: Player) => Partial<Player>) =>
    view.players.map((player) =>
      player.seat === seat ? { ...player, ...change(player) } : player,
    );
  const holding = (more: number, hand: string[]) => ({
    players: withSeat(({ cardCount }) => ({ cardCount: cardCount + more })),
    hand: seat === view.seat ? hand : view.hand,
  });
  const gained = drew ?? (pickedUp?.setAside ? undefined : pickedUp);

  if (gained) return holding(1, [...view.hand, gained.card]);
  if (cardPlayed) {
    const kept = view.hand.filter((card) => card !== cardPlayed.card);
    return holding(-1, kept);
  }
  if (dealt) {
    const players = view.players.map((player) => ({
      ...player,
      cardCount: dealt.cardCounts[player.seat] ?? 0,
    }));
    return { players, hand: dealt.hand, dealer: seat };
  }
  if (seatChanged) {
    if (seatChanged.keptTokens) return {};
    const fresh = { away: undefined, awaited: undefined, ...seatChanged.player };
    return { players: withSeat(({ cardCount }) => ({ ...fresh, cardCount })) };
  }
  if (awayChanged) return { players: withSeat(() => ({ away: awayChanged.away || undefined })) };
  if (event.rematchAccepted) return { players: withSeat(() => ({ awaited: undefined })) };
  if (event.pauseChanged) return { paused: event.pauseChanged.paused };
  if (gameCreated) {
    const { players } = gameCreated;
    return { players, hand: [], status: "GAME_STATUS_WAITING", result: undefined };
  }
  if (event.gameStarted) return { status: "GAME_STATUS_PLAYING" };
  if (gameOver) return { status: "GAME_STATUS_OVER", result: gameOver };
  return {};
}
