import { gameOf } from "../games";
import { usePreferences } from "../preferences";
import { links } from "../routes";
import { server } from "../server";
import { unnamed } from "../setup/setup";
import { findTable, savedTables, saveTable } from "../storage";
import { openSeats } from "../table/lobby";
import { useAction, useLoaded } from "../widgets/hooks";
import { Alert, Loading, NameField, Page } from "../widgets/page";
import { nameOf } from "../words";
import { Failure } from "./problem";

export function Join({ gameId, inviteCode }: { gameId: string; inviteCode: string }) {
  const game = server.game(gameId);
  const { value: view, failure } = useLoaded((signal) => game.view({}, { signal }));
  const { name } = usePreferences();
  const { run, busy, error } = useAction();
  if (failure) return <Failure error={failure} />;
  if (!view) return <Loading />;

  async function join() {
    const { seat, token } = await game.join({ inviteCode, name: name.trim() || unnamed(open[0]) });
    saveTable({ gameId, seat, token, inviteCode, hostToken: findTable(gameId).hostToken });
    location.replace(links.live({ gameId, seat }));
  }

  const open = openSeats(view);
  const canJoin = open.length > 0 && !view.result;
  const held = savedTables().filter((table) => table.gameId === gameId && table.token);
  return (
    <Page title={`You are invited to ${gameOf(view).title}`}>
      <form
        class="panel"
        onSubmit={(event) => {
          event.preventDefault();
          run(join);
        }}
      >
        <ul class="rows" aria-label="Players">
          {view.players.map(({ seat, bot }) => (
            <li key={seat}>
              <bdi class="name">{nameOf(view, seat)}</bdi>
              {bot && <small>{bot} bot</small>}
              {!open.includes(seat) && held.some((table) => table.seat === seat) && (
                <a class="button" href={links.live({ gameId, seat })}>
                  Back to your seat
                </a>
              )}
            </li>
          ))}
        </ul>
        {canJoin ? (
          <NameField />
        ) : (
          <p>{view.result ? "The game is over." : "The table is full."}</p>
        )}
        <Alert text={error} />
        <div class="actions">
          <a class="button" href={links.live({ gameId })}>
            Just watch
          </a>
          {canJoin && (
            <button type="submit" class="primary" disabled={busy}>
              Take a seat
            </button>
          )}
        </div>
      </form>
    </Page>
  );
}
