import type { Result, View } from "@cardtable/client";
import { gameOf } from "../games";
import { links } from "../routes";
import type { SavedTable } from "../storage";
import { Button } from "../widgets/button";
import { useAction } from "../widgets/hooks";
import { Alert } from "../widgets/page";
import { Outcome } from "./outcome";
import { followRematch, rematch } from "./seating";

interface Props {
  view: View;
  result: Result;
  table: SavedTable;
  /** Set once another player has asked for a rematch. */
  rematchId?: string;
}

/** A live table's result, and the ways on from it. */
export function Ending({ view, result, table, rematchId }: Props) {
  const { run, busy, error } = useAction();
  const isSeated = view.seat !== undefined;
  const wasPlayed = result.reason !== "END_REASON_ABORTED";

  function onward() {
    if (isSeated && view.allowRematch && (wasPlayed || rematchId)) {
      return (
        <Button class="primary" disabled={busy} onPress={() => run(() => rematch(table))}>
          Rematch
        </Button>
      );
    }
    return rematchId ? (
      <Button class="primary" onPress={() => followRematch(table, rematchId)}>
        {table.hostToken ? "Host" : "Watch"} the rematch
      </Button>
    ) : (
      <a class="button primary" href={links.home}>
        New game
      </a>
    );
  }

  return (
    <Outcome view={view} result={result}>
      <footer>
        {rematchId && (
          <p class="note" role="status">
            {isSeated ? "A rematch is waiting for you." : "The players have asked for a rematch."}
          </p>
        )}
        <Alert text={error} />
        <div class="actions">
          {gameOf(view).stageOf(view) !== "undealt" && (
            <a class="button" href={links.replay(table)} data-first-choice>
              Replay
            </a>
          )}
          {onward()}
        </div>
      </footer>
    </Outcome>
  );
}
