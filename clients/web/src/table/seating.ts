/** Changes to who sits where. Each applies only to the player whom the user was looking at. */

import type { Game, Player, View } from "@cardtable/client";
import { gameOf } from "../games";
import { Refusal } from "../refusal";
import { links } from "../routes";
import { reasonOf, server } from "../server";
import { botSeat, USUAL_BOT } from "../setup/setup";
import { findTable, giveUpSeat, readerToken, type SavedTable, saveTable } from "../storage";
import { nameOf } from "../words";

const ATTEMPTS = 5;

export const isOpen = ({ kind }: Player) => kind === "PLAYER_KIND_OPEN";
export const isPerson = ({ kind }: Player) => kind === "PLAYER_KIND_PLAYER";
export const openSeats = (view: View) => view.players.filter(isOpen).map(({ seat }) => seat);

/** Whether everyone is seated at a table whose clock waits for the host to start it. */
export const isReadyToStart = (view: View) =>
  view.paused &&
  !!view.clock &&
  view.status === "GAME_STATUS_PLAYING" &&
  !openSeats(view).length &&
  gameOf(view).stageOf(view) === "dealt";

export const asViewer = (table: SavedTable) => server.game(table.gameId, readerToken(table));
export const asHost = ({ gameId, hostToken }: SavedTable) => server.game(gameId, hostToken);
export const asPlayer = ({ gameId, token }: SavedTable) => server.game(gameId, token);

/** Decides on a fresh view, and again if the table changes before the call arrives. */
async function onFreshView<T>(game: Game, change: (view: View) => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await change(await game.view());
    } catch (error) {
      if (reasonOf(error) !== "STALE_ETAG" || attempt === ATTEMPTS) throw error;
    }
  }
}

function checkUnchanged(view: View, { seat, kind, name, awaited }: Player): void {
  const now = view.players[seat];
  if (now?.kind === kind && now.name === name && now.awaited === awaited) return;
  throw new Refusal(`That seat has just changed, so it was left alone: ${nameOf(view, seat)}.`);
}

function keepInvite({ gameId, seat }: SavedTable, { inviteCode }: { inviteCode: string }): void {
  if (inviteCode) saveTable({ ...findTable(gameId, seat), inviteCode });
}

export async function renewInvite(table: SavedTable): Promise<void> {
  keepInvite(table, await asHost(table).replaceSeat({ newInvite: true }));
}

export function seatBot(table: SavedTable, player: Player): Promise<void> {
  const [host, { seat }] = [asHost(table), player];
  return onFreshView(host, async (view) => {
    checkUnchanged(view, player);
    await host.replaceSeat({ seat, ...botSeat(USUAL_BOT, seat), etag: view.etag });
  });
}

export function reopenSeat(table: SavedTable, player: Player): Promise<void> {
  const [host, { seat }] = [asHost(table), player];
  return onFreshView(host, async (view) => {
    checkUnchanged(view, player);
    // The clock would run for the empty seat.
    if (view.status === "GAME_STATUS_PLAYING") view = (await host.pause({ paused: true })).view;
    checkUnchanged(view, player);
    const { etag } = view;
    keepInvite(table, await host.replaceSeat({ seat, reopen: true, newInvite: true, etag }));
  });
}

/** Seats a bot wherever the table is still waiting for someone, and lets play go on. */
export async function fillWithBots(table: SavedTable): Promise<void> {
  const host = asHost(table);
  async function fillOne({ players, etag }: View) {
    const seat = players.find((player) => isOpen(player) || player.awaited)?.seat;
    return seat !== undefined && host.replaceSeat({ seat, ...botSeat(USUAL_BOT, seat), etag });
  }
  while (await onFreshView(host, fillOne));
  await host.pause({ paused: false }).catch(unlessOver);
}

/** Bots on their own may have finished the game already. */
function unlessOver(error: unknown): void {
  if (reasonOf(error) !== "GAME_OVER") throw error;
}

/** Gives up one's own seat: to the next guest before the deal, and to a bot after it. */
export async function leaveSeat(table: SavedTable, seat: number): Promise<void> {
  const own = asPlayer(table);
  const { view } = await onFreshView(own, ({ status, etag }) => {
    const heir = status === "GAME_STATUS_WAITING" ? { reopen: true } : botSeat(USUAL_BOT, seat);
    return own.replaceSeat({ seat, ...heir, etag });
  });
  giveUpSeat(table);
  const mayWatch = !view.private || readerToken(findTable(table.gameId));
  location.hash = mayWatch ? links.watch(table.gameId) : links.home;
}

export async function rematch(table: SavedTable): Promise<void> {
  const { gameId, view } = await asPlayer(table).rematch();
  // A host who has to wait may look away, so the clock waits for them as in the first game.
  if (table.hostToken && view?.clock && view.status === "GAME_STATUS_WAITING") {
    await asHost({ ...table, gameId }).pause({ paused: true });
  }
  // The host may have given the seat to someone else meanwhile.
  const hasSeat = view?.seat !== undefined;
  followRematch(hasSeat ? table : { ...table, seat: undefined, token: undefined }, gameId);
}

/** Goes to a rematch, in which all the old game's keys work but its invite code. */
export function followRematch(table: SavedTable, gameId: string): void {
  const { inviteCode } = findTable(gameId);
  saveTable({ ...table, gameId, inviteCode });
  location.hash = links.live({ gameId, seat: table.seat });
}
