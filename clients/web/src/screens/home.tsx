import type { View } from "@cardtable/client";
import { useState } from "preact/hooks";
import { canDraw, gameOf } from "../games";
import { verdict } from "../live/narrate";
import { links } from "../routes";
import { connect, reasonOf, server } from "../server";
import { SetupForm } from "../setup/form";
import { forgetTable, markTable, readerToken, type SavedTable, savedTables } from "../storage";
import { isOpen } from "../table/seating";
import { useLoaded } from "../widgets/hooks";
import { Alert, Loading, Page } from "../widgets/page";
import { counted, whoAll } from "../words";
import { Failure } from "./problem";

const FINISHED_TABLES_LISTED = 6;

// One table that cannot be read must not hold up the page.
const hastyServer = connect({ retryForMs: 0, timeoutMs: 5000 });

/** Only the server's own word makes a table gone. After any other failure it may still be there. */
async function lookUp(table: SavedTable, signal: AbortSignal) {
  try {
    const view = await hastyServer.game(table.gameId, readerToken(table)).view({}, { signal });
    markTable(table, !!view.result);
    return { table, view };
  } catch (error) {
    const isGone = reasonOf(error) === "GAME_NOT_FOUND" || reasonOf(error) === "INVALID_TOKEN";
    if (isGone) markTable(table, true);
    return { table, isGone };
  }
}

export function Home() {
  const { value, failure } = useLoaded(async (signal) => ({
    catalog: await server.listRules({ signal }),
    tables: await Promise.all(savedTables().map((table) => lookUp(table, signal))),
  }));
  if (failure) return <Failure error={failure} />;
  if (!value) return <Loading />;
  const found = value.tables.flatMap(({ view }) => view ?? []).filter(canDraw);
  // A host's or a spectator's keys may be saved apart from a seat at the same table.
  const seated = new Set(found.flatMap(({ gameId, seat }) => (seat === undefined ? [] : gameId)));
  const views = found.filter(({ gameId, seat }) => seat !== undefined || !seated.has(gameId));
  const unfinished = views.filter(({ result }) => !result);
  const finished = views.filter(({ result }) => result).slice(0, FINISHED_TABLES_LISTED);
  const unreached = value.tables.filter(({ view, isGone }) => !view && !isGone);
  return (
    <Page title="Pull up a chair">
      {unreached.length > 0 && <Unreached count={unreached.length} />}
      <Tables
        title="Your tables"
        views={[
          ...unfinished.sort((a, b) => Number(b.yourTurn) - Number(a.yourTurn)),
          ...finished.filter(hasUnseenRematch),
        ]}
      />
      <SetupForm catalog={value.catalog} />
      <Tables title="Finished games" views={finished.filter((view) => !hasUnseenRematch(view))} />
      <Gone tables={value.tables.flatMap(({ table, isGone }) => (isGone ? table : []))} />
      <p>
        <a href={links.recordFile}>Replay a saved record</a>
      </p>
    </Page>
  );
}

const takenSeats = ({ players }: View) =>
  players.filter((player) => !isOpen(player)).map(({ seat }) => seat);

function hasUnseenRematch({ gameId, rematchId }: View): boolean {
  const tables = savedTables();
  const isInvited = tables.some((at) => at.gameId === gameId && (at.token || at.hostToken));
  return !!rematchId && isInvited && !tables.some((at) => at.gameId === rematchId);
}

function stateOf(view: View): string {
  if (hasUnseenRematch(view)) return "A rematch is waiting";
  if (view.result) return verdict(view, view.result);
  if (view.yourTurn) return "Your turn";
  if (view.turn === undefined) return "Waiting for players";
  return view.paused ? "Paused" : gameOf(view).progress(view);
}

function Tables({ title, views }: { title: string; views: View[] }) {
  if (!views.length) return null;
  return (
    <section class="panel tables" aria-label={title}>
      <h2>{title}</h2>
      <ul class="rows">
        {views.map((view) => (
          <li key={links.live(view)}>
            <a class="name" href={links.live(view)}>
              {gameOf(view).title}: {whoAll(view, takenSeats(view))}
            </a>
            <small class="name">{stateOf(view)}</small>
          </li>
        ))}
      </ul>
    </section>
  );
}

function Unreached({ count }: { count: number }) {
  const tables = counted(count, "saved table");
  return (
    <section class="panel">
      <Alert text={`Can’t reach the server to open ${tables}. Your seats are kept.`} />
      <button type="button" onClick={() => location.reload()}>
        Try again
      </button>
    </section>
  );
}

/** A server that lacks a game today may have it tomorrow, so only the user forgets one. */
function Gone({ tables }: { tables: SavedTable[] }) {
  const [isForgotten, setForgotten] = useState(false);
  if (!tables.length || isForgotten) return null;
  function forgetAll() {
    if (!confirm("Forget your seats at these tables for good?")) return;
    tables.forEach(forgetTable);
    setForgotten(true);
  }
  return (
    <section class="panel">
      <p>
        {counted(tables.length, "saved table")} could not be opened: the game has expired, or you no
        longer have a place at it. Any that come back will be listed again.
      </p>
      <button type="button" onClick={forgetAll}>
        Forget them
      </button>
    </section>
  );
}
