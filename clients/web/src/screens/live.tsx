import type { Game, View } from "@cardtable/client";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { gameOf } from "../games";
import type { Line } from "../live/director";
import { endsRound, type Frame } from "../live/frames";
import { useLive } from "../live/use-live";
import { useMoves } from "../live/use-moves";
import { links } from "../routes";
import { server } from "../server";
import type { SavedTable } from "../storage";
import { Lobby } from "../table/lobby";
import { Menu } from "../table/menu";
import { Outcome } from "../table/outcome";
import { Table } from "../table/table";
import { Button } from "../widgets/button";
import { useTitle } from "../widgets/hooks";
import { Alert, Loading } from "../widgets/page";
import { nameOf } from "../words";
import { Failure } from "./problem";

export function Live({ table }: { table: SavedTable }) {
  const game = useMemo(() => server.game(table.gameId, table.token), [table.gameId, table.token]);
  const { frame, failure, ...live } = useLive(game);
  if (failure) return <Failure error={failure} table={table} />;
  return frame ? <LiveTable game={game} table={table} frame={frame} {...live} /> : <Loading />;
}

interface Props {
  game: Game;
  table: SavedTable;
  frame: Frame;
  log?: Line[];
  connected: boolean;
  skip: () => void;
}

function LiveTable({ game, table, frame, log = [], connected, skip }: Props) {
  const { view, event } = frame;
  const { title, Summary } = gameOf(view);
  const { send, pending, refusal } = useMoves(game, view);
  useTitle(view.yourTurn ? `Your turn · ${title}` : title);
  useLayoutEffect(focusFirstChoice, [view.yourTurn && view.etag, endsRound(event), view.status]);

  function notice() {
    if (view.result) {
      return (
        <Outcome view={view} result={view.result}>
          <div class="actions">
            <a class="button" href={links.replay(table)} data-first-choice>
              Replay
            </a>
            <a class="button primary" href={links.home}>
              New game
            </a>
          </div>
        </Outcome>
      );
    }
    return (
      endsRound(event) &&
      !frame.isFinal && (
        <section class="panel" aria-label="Scoring">
          <Summary view={view} />
          <Button class="primary" data-first-choice onPress={skip}>
            Continue
          </Button>
        </section>
      )
    );
  }

  return (
    <Table
      live
      frame={frame}
      pending={pending}
      onMove={send}
      menu={<Menu view={view} table={table} />}
      notice={notice()}
      log={<Log lines={log} />}
    >
      <Alert text={connected ? refusal : "Connection lost. Reconnecting…"} />
      {view.status === "GAME_STATUS_WAITING" && <Lobby view={view} table={table} />}
      <p class={view.yourTurn ? "prompt yours" : "prompt"}>
        <span role="status">{view.yourTurn && gameOf(view).prompt(view)}</span>
        {!view.yourTurn && goingsOn(frame)}
      </p>
      {view.legal?.pickUp && (
        <Button
          class={view.legal.cards.length ? "" : "primary"}
          data-first-choice={!view.legal.cards.length || undefined}
          onPress={() => send({ pickUp: true })}
        >
          Pick up
        </Button>
      )}
    </Table>
  );
}

function goingsOn({ view, event, said }: Frame): string | undefined {
  if (view.status !== "GAME_STATUS_PLAYING") return undefined;
  if (view.turn !== undefined) return waitingFor(view, view.turn);
  return endsRound(event) ? undefined : said;
}

function waitingFor(view: View, seat: number): string {
  const isOpen = view.players[seat]?.kind === "PLAYER_KIND_OPEN";
  if (isOpen) return "Waiting for someone to take the open seat";
  return `${view.seat === undefined ? "Watching. " : ""}${nameOf(view, seat)} to move`;
}

/** Brings the keyboard to the next choice, unless it is busy elsewhere on the page. */
function focusFirstChoice(): void {
  if (document.activeElement?.closest("header, aside, dialog")) return;
  document.querySelector<HTMLElement>("[data-first-choice]")?.focus({ preventScroll: true });
}

function Log({ lines }: { lines: Line[] }) {
  return (
    <section class="log">
      {lines.length > 0 && <h2>Moves</h2>}
      <div role="log" aria-label="Moves">
        {lines.map(({ id, text }) => (
          <p key={id}>{text}</p>
        ))}
      </div>
    </section>
  );
}
