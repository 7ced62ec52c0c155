import type { Player, View } from "@cardtable/client";
import { gameOf } from "../games";
import { PACES, prefer, usePreferences } from "../preferences";
import { links } from "../routes";
import { server } from "../server";
import { botSeat, USUAL_BOT } from "../setup/setup";
import { giveUpSeat, type SavedTable } from "../storage";
import { Button } from "../widgets/button";
import { Choice } from "../widgets/choice";
import { DialogButton } from "../widgets/dialog";
import { useAction } from "../widgets/hooks";
import { Alert } from "../widgets/page";
import { ShareLink } from "../widgets/share-link";
import { nameOf } from "../words";
import { openSeats } from "./lobby";

interface Props {
  view: View;
  table: SavedTable;
}

export function Menu({ view, table }: Props) {
  const { pace, fourColours } = usePreferences();
  const { Help } = gameOf(view);
  const { gameId, inviteCode } = table;
  return (
    <DialogButton label="Menu">
      <Choice
        legend="Pace"
        values={Object.keys(PACES) as (keyof typeof PACES)[]}
        chosen={pace}
        onChoose={(chosen) => prefer({ pace: chosen })}
      />
      <label class="switch">
        <input
          type="checkbox"
          checked={fourColours}
          onChange={() => prefer({ fourColours: !fourColours })}
        />
        A colour for each suit
      </label>
      {inviteCode && openSeats(view).length > 0 && (
        <ShareLink label="Invite link" link={links.join(gameId, inviteCode)} />
      )}
      <ShareLink label="Link for spectators" link={links.live({ gameId })} />
      <details>
        <summary>How to play</summary>
        <Help view={view} />
      </details>
      {view.creatorChoseCards && <p>Whoever created this game chose its cards.</p>}
      {!view.result && <Seating view={view} table={table} />}
    </DialogButton>
  );
}

function Seating({ view, table }: Props) {
  const { gameId, token, hostToken } = table;
  const { run, error } = useAction();
  const own = server.game(gameId, token);
  const host = server.game(gameId, hostToken);
  const ask = (question: string, action: () => Promise<unknown>) => () =>
    confirm(question) && run(action);

  async function leave(seat: number) {
    await own.replaceSeat({ seat, ...botSeat(USUAL_BOT, seat) });
    giveUpSeat(table);
    location.hash = links.live({ gameId });
  }

  async function resign() {
    await own.resign();
    document.querySelector("dialog")?.close();
  }

  function changes({ seat, kind }: Player) {
    const name = nameOf(view, seat);
    const toBot = () => host.replaceSeat({ seat, ...botSeat(USUAL_BOT, seat) });
    const reopen = () => host.replaceSeat({ seat, reopen: true });
    return (
      <li key={seat}>
        <bdi class="name">{name}</bdi>
        {kind !== "PLAYER_KIND_BOT" && (
          <Button onPress={ask(`Give this seat (${name}) to a bot?`, toBot)}>Seat a bot</Button>
        )}
        {kind !== "PLAYER_KIND_OPEN" && (
          <Button onPress={ask(`Open ${name}’s seat to a friend?`, reopen)}>Open seat</Button>
        )}
      </li>
    );
  }

  const { seat } = view;
  return (
    <>
      {hostToken && (
        <details>
          <summary>Change players</summary>
          <ul class="rows">{view.players.filter((player) => player.seat !== seat).map(changes)}</ul>
        </details>
      )}
      {seat !== undefined && (
        <div class="actions">
          <Button onPress={ask("Let a bot play the rest of your game?", () => leave(seat))}>
            Leave to a bot
          </Button>
          <Button class="danger" onPress={ask("Resign, and end the game for everyone?", resign)}>
            Resign
          </Button>
        </div>
      )}
      <Alert text={error} />
    </>
  );
}
