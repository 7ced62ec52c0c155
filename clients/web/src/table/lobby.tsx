import type { View } from "@cardtable/client";
import { links } from "../routes";
import { server } from "../server";
import { botSeat, USUAL_BOT } from "../setup/setup";
import type { SavedTable } from "../storage";
import { Button } from "../widgets/button";
import { useAction } from "../widgets/hooks";
import { Alert } from "../widgets/page";
import { ShareLink } from "../widgets/share-link";
import { counted } from "../words";

const LOOPBACK = /^(localhost|127\..*|\[::1\])$/;

export const openSeats = (view: View) =>
  view.players.flatMap(({ kind, seat }) => (kind === "PLAYER_KIND_OPEN" ? seat : []));

export function Lobby({ view, table }: { view: View; table: SavedTable }) {
  const { gameId, inviteCode, hostToken } = table;
  const { run, error } = useAction();

  async function fillWithBots() {
    const host = server.game(gameId, hostToken);
    // Looked up afresh each time, so as not to unseat a friend who has just joined.
    for (;;) {
      const [seat] = openSeats(await host.view());
      if (seat === undefined) return;
      await host.replaceSeat({ seat, ...botSeat(USUAL_BOT, seat) });
    }
  }

  return (
    <section class="panel lobby" aria-label="Waiting for players">
      <h2>Waiting for {counted(openSeats(view).length, "more player")}</h2>
      {inviteCode && <ShareLink label="Invite link" link={links.join(gameId, inviteCode)} />}
      {inviteCode && LOOPBACK.test(location.hostname) && (
        <small>
          This address works on this computer only. For others, serve with --host 0.0.0.0 and open
          the table at this computer’s network address.
        </small>
      )}
      {hostToken && <Button onPress={() => run(fillWithBots)}>Start now, with bots</Button>}
      <Alert text={error} />
    </section>
  );
}
