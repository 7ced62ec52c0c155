import type { Player, View } from "@cardtable/client";
import { gameOf } from "../games";
import { links } from "../routes";
import type { SavedTable } from "../storage";
import { Button } from "../widgets/button";
import { DialogButton } from "../widgets/dialog";
import { useAction } from "../widgets/hooks";
import { Name } from "../widgets/name";
import { Alert } from "../widgets/page";
import { ShareLink } from "../widgets/share-link";
import { nameOf } from "../words";
import { RulesInForce } from "./rules";
import * as seating from "./seating";
import { Settings } from "./settings";
import { OtherDevices, WatchLink } from "./sharing";

interface Props {
  view: View;
  table: SavedTable;
  onChange: () => void;
}

const NEW_INVITE =
  "The invite link will stop working for everyone, and you will get a new one to send.";
const SAME_INVITE = "The invite link keeps working, for them too, until you replace it.";

export function Menu({ view, table, onChange }: Props) {
  const { gameId, inviteCode, hostToken } = table;
  return (
    <DialogButton label="Menu">
      {!view.result && <Actions view={view} table={table} onChange={onChange} />}
      <RulesInForce view={view} />
      <small>{gameOf(view).legend}</small>
      <Settings />
      {hostToken && inviteCode && seating.openSeats(view).length > 0 && (
        <ShareLink key={inviteCode} label="Invite link" link={links.join(gameId, inviteCode)} />
      )}
      <WatchLink view={view} table={table} />
      {view.seat !== undefined && !view.lockSeats && (
        <OtherDevices table={table} seat={view.seat} />
      )}
    </DialogButton>
  );
}

/** Bots move only while some other person is there to play against. */
const canStepAway = (view: View, seat: number) =>
  view.status === "GAME_STATUS_PLAYING" &&
  !view.players[seat]?.away &&
  view.players.some((other) => seating.isPerson(other) && !other.away && other.seat !== seat);

function Actions({ view, table, onChange }: Props) {
  const { run, error } = useAction(onChange);
  const [own, host] = [seating.asPlayer(table), seating.asHost(table)];
  const isWaiting = view.status === "GAME_STATUS_WAITING";

  /** A button that asks first, if it has a question, and closes the menu once it has worked. */
  function action(label: string, call: () => Promise<unknown>, question?: string, style?: string) {
    async function callAndClose() {
      await call();
      document.querySelector("dialog")?.close();
    }
    return (
      <Button class={style} onPress={() => (!question || confirm(question)) && run(callAndClose)}>
        {label}
      </Button>
    );
  }

  function ownActions(seat: number) {
    const leave = () => seating.leaveSeat(table, seat);
    const resign = () => own.resign();
    return (
      <>
        {canStepAway(view, seat) &&
          !view.lockSeats &&
          action("Step away", () => own.setAway({ away: true }))}
        {!view.lockSeats &&
          (isWaiting
            ? action("Leave the table", leave, "Leave, and open your seat to someone else?")
            : action("Leave to a bot", leave, "Let a bot play the rest of your game?"))}
        {!isWaiting && action("Resign", resign, "Resign, and end the game for everyone?", "danger")}
      </>
    );
  }

  function seatActions(player: Player) {
    const { seat, kind } = player;
    const name = nameOf(view, seat);
    const toBot = () => seating.seatBot(table, player);
    const reopen = () => seating.reopenSeat(table, player);
    const reopening = `Open ${name}’s seat to a friend? ${NEW_INVITE}`;
    const mayReturn = seating.isPerson(player) && seating.openSeats(view).length > 0;
    const replacing = `Give this seat (${name}) to a bot?${mayReturn ? ` ${SAME_INVITE}` : ""}`;
    return (
      <li key={seat}>
        <Name text={name} />
        {seating.isPerson(player) &&
          canStepAway(view, seat) &&
          action("Mark away", () => host.setAway({ seat, away: true }))}
        {kind !== "PLAYER_KIND_BOT" && action("Seat a bot", toBot, replacing)}
        {kind !== "PLAYER_KIND_OPEN" && action("Open seat", reopen, reopening)}
      </li>
    );
  }

  const { hostToken } = table;
  const ending = isWaiting ? "Cancel the table" : "End the game";
  return (
    <>
      <div class="actions">
        {hostToken &&
          !isWaiting &&
          !view.paused &&
          action("Pause", () => host.pause({ paused: true }))}
        {view.seat !== undefined && ownActions(view.seat)}
        {hostToken && action(ending, () => host.end(), `${ending}, with no winner?`, "danger")}
      </div>
      {hostToken && (
        <details>
          <summary>Change players</summary>
          <ul class="rows">
            {view.players.filter(({ seat }) => seat !== view.seat).map(seatActions)}
          </ul>
          {action("Replace the invite link", () => seating.renewInvite(table), NEW_INVITE)}
        </details>
      )}
      <Alert text={error} />
    </>
  );
}
