import { gameOf } from "../games";
import { Player } from "../replay/player";
import { stepsSeen } from "../replay/steps";
import { links } from "../routes";
import type { SavedTable } from "../storage";
import { asViewer } from "../table/seating";
import { useLoaded } from "../widgets/hooks";
import { Loading } from "../widgets/page";
import { Failure } from "./problem";

/** A finished game as this browser's seat saw it. */
export function Replay({ table }: { table: SavedTable }) {
  const { value: steps, failure } = useLoaded(async (signal) => {
    const game = asViewer(table);
    const view = await game.view({}, { signal });
    const hasReplay = view.result && gameOf(view).stageOf(view) !== "undealt";
    return hasReplay ? stepsSeen(game, view, signal) : location.replace(links.live(table));
  });
  if (failure) return <Failure error={failure} table={table} />;
  const view = steps?.[0]?.view;
  if (!steps || !view) return <Loading />;
  const hasRecord = table.hostToken || (table.token && !view.creatorChoseCards);
  const menu = hasRecord && (
    <a class="button" href={links.record(table)}>
      All hands
    </a>
  );
  return <Player steps={steps} gameId={table.gameId} back={links.live(table)} menu={menu} />;
}
