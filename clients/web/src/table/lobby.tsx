import type { View } from "@cardtable/client";
import { links } from "../routes";
import type { SavedTable } from "../storage";
import { Button } from "../widgets/button";
import { useAction } from "../widgets/hooks";
import { Alert } from "../widgets/page";
import { LoopbackWarning, ShareLink } from "../widgets/share-link";
import { counted, whoAll } from "../words";
import { asHost, fillWithBots, isReadyToStart, openSeats, renewInvite } from "./seating";

interface Props {
  view: View;
  table: SavedTable;
}

/** What a table that stands still is waiting for: players, or the host's word to go on. */
export function Lobby({ view, table, onChange }: Props & { onChange: () => void }) {
  const { run, error } = useAction(onChange);
  const isWaiting = view.status === "GAME_STATUS_WAITING";
  const open = openSeats(view).length;
  const awaited = view.players.filter((player) => player.awaited).map(({ seat }) => seat);
  const missing = open ? counted(open, "more player") : whoAll(view, awaited);
  const isReady = isReadyToStart(view);
  const pause = isReady ? "Everyone is seated" : "Paused by the host. ";
  return (
    <section class="panel lobby" aria-label={isWaiting ? "Waiting for players" : "Paused"}>
      <h2>
        {!isWaiting && pause}
        {missing && `Waiting for ${missing}`}
      </h2>
      {isReady && (
        <p>The clock runs once {table.hostToken ? "you start" : "the host starts"} the game.</p>
      )}
      {awaited.length > 0 && <small>They join by pressing Rematch in the last game.</small>}
      {open > 0 && <Invite view={view} table={table} />}
      {table.hostToken && missing && (
        <Button onPress={() => run(() => fillWithBots(table))}>
          {isWaiting ? "Start now, with bots" : "Seat a bot instead"}
        </Button>
      )}
      {table.hostToken && !missing && (
        <Button
          class="primary"
          data-first-choice
          onPress={() => run(() => asHost(table).pause({ paused: false }))}
        >
          {isReady ? "Start the game" : "Resume"}
        </Button>
      )}
      <Alert text={error} />
    </section>
  );
}

/** Only the host is shown the link, since a guest's copy may have been replaced. */
function Invite({ view, table }: Props) {
  const { gameId, inviteCode, hostToken } = table;
  const { run, error } = useAction();
  if (!hostToken) {
    return view.seat === undefined ? (
      <p>You are watching. To play, ask the host for the invite link.</p>
    ) : null;
  }
  return (
    <>
      {inviteCode ? (
        <ShareLink key={inviteCode} label="Invite link" link={links.join(gameId, inviteCode)} />
      ) : (
        <Button onPress={() => run(() => renewInvite(table))}>Make an invite link</Button>
      )}
      <LoopbackWarning />
      <Alert text={error} />
    </>
  );
}
