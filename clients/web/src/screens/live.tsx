import type { View } from "@cardtable/client";
import { useEffect, useLayoutEffect, useMemo } from "preact/hooks";
import { useAlert } from "../alerts";
import { gameOf } from "../games";
import { showsScoring } from "../live/frames";
import { type LiveGame, useLive } from "../live/use-live";
import { useMoves } from "../live/use-moves";
import { useRematchId } from "../live/use-rematch";
import { links, parseRoute } from "../routes";
import { connect, reasonOf } from "../server";
import { readerToken, type SavedTable } from "../storage";
import { Bar } from "../table/bar";
import { Countdown } from "../table/clocks";
import { Ending } from "../table/ending";
import { Lobby } from "../table/lobby";
import { Menu } from "../table/menu";
import { isReadyToStart, openSeats } from "../table/seating";
import { Table } from "../table/table";
import { Button } from "../widgets/button";
import { useHasLasted } from "../widgets/delay";
import { focusFirstChoice } from "../widgets/focus";
import { Loading } from "../widgets/page";
import { Failure } from "./problem";

// A move that was given up on might still land, after the player has chosen another.
const patientServer = connect({ retryForMs: Number.POSITIVE_INFINITY });

export function Live({ table }: { table: SavedTable }) {
  const [gameId, token] = [table.gameId, readerToken(table)];
  const game = useMemo(() => patientServer.game(gameId, token), [gameId, token]);
  const { live, failure } = useLive(game);
  // Signing out other devices ends this one's token too, a moment before its new one is saved.
  const hasFailed = useHasLasted(failure, reasonOf(failure) === "INVALID_TOKEN" ? 1000 : 0);
  if (hasFailed) return <Failure error={failure} table={table} />;
  return live ? <LiveTable live={live} table={table} /> : <Loading />;
}

function LiveTable({ live, table }: { live: LiveGame; table: SavedTable }) {
  const { game, frame, newest, position, presence, log } = live;
  const { view } = frame;
  const { title } = gameOf(view);
  const moves = useMoves(live);
  const isWaiting = view.status === "GAME_STATUS_WAITING";
  const onChange = () => live.feed.expect();
  const lobby = <Lobby view={view} table={table} onChange={onChange} />;
  const rematchId = useRematchId(game, newest.view);
  useAlert(title, newsOf(newest.view, table, rematchId), position);
  useInviteInAddress(view, table);
  useLayoutEffect(focusFirstChoice, [
    view.yourTurn && position,
    showsScoring(frame),
    view.status,
    view.paused,
  ]);

  function notice() {
    if (view.result) return <Ending view={view} result={view.result} {...{ table, rematchId }} />;
    if (showsScoring(frame)) return <Scoring live={live} />;
    return view.paused && !isWaiting && lobby;
  }

  return (
    <Table
      live
      frame={frame}
      presence={presence}
      moves={moves}
      menu={<Menu view={newest.view} table={table} onChange={onChange} />}
      notice={notice()}
      log={log}
    >
      <Bar live={live} moves={moves} />
      {isWaiting && lobby}
    </Table>
  );
}

/** What the table is waiting for this person to do, if anything. */
function newsOf(view: View, table: SavedTable, rematchId?: string): string | undefined {
  if (view.yourTurn) return "Your turn";
  if (table.hostToken && isReadyToStart(view)) return "Everyone is seated";
  return rematchId && (table.token || table.hostToken) ? "Rematch?" : undefined;
}

/**
 * Shows the player's own address, whichever link they came by. Hosts often send what is in their
 * address bar, so while a seat is open that is an invite too.
 */
function useInviteInAddress(view: View, table: SavedTable): void {
  const invites = table.hostToken && openSeats(view).length > 0;
  const address = links.live(table, invites ? table.inviteCode : undefined);
  useEffect(() => {
    // The user may have gone on to another screen since this one was drawn.
    const route = parseRoute(location.hash);
    const isAtTable = route?.screen === "play" || route?.screen === "watch";
    if (table.token && isAtTable && route.gameId === table.gameId)
      history.replaceState(null, "", address);
  }, [address]);
}

function Scoring({ live: { frame, newest, director } }: { live: LiveGame }) {
  const { Summary } = gameOf(frame.view);
  return (
    <section class="panel" aria-label="Scoring">
      <Summary view={frame.view} />
      <footer>
        {newest.view.yourTurn && newest.dueAt && (
          <p>
            It is your turn, and your clock is running: <Countdown dueAt={newest.dueAt} />
          </p>
        )}
        <Button class="primary" data-first-choice onPress={() => director.dismiss()}>
          Continue
        </Button>
      </footer>
    </section>
  );
}
