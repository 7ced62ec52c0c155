import { useEffect, useState } from "preact/hooks";
import { gameOf } from "../games";
import { endsRound, type Frame, framesOf } from "../live/frames";
import { pace } from "../preferences";
import { links } from "../routes";
import { server } from "../server";
import type { SavedTable } from "../storage";
import { Outcome } from "../table/outcome";
import { Table } from "../table/table";
import { useLoaded, useTitle } from "../widgets/hooks";
import { Loading } from "../widgets/page";
import { Failure } from "./problem";

const STEP_MS = 900;

/** A frame for each event worth a sentence, or none if the game is still going. */
async function loadSteps(table: SavedTable, signal: AbortSignal): Promise<Frame[]> {
  const game = server.game(table.gameId, table.token);
  let view = await game.view({}, { signal });
  const steps: Frame[] = [];
  if (!view.result) {
    location.replace(links.live(table));
    return steps;
  }
  for await (const update of game.watch({ fromStart: true }, { signal })) {
    for (const frame of framesOf(view, update)) {
      view = frame.view;
      if (frame.said) steps.push(frame);
    }
  }
  return steps;
}

export function Replay({ table }: { table: SavedTable }) {
  const { value: steps, failure } = useLoaded((signal) => loadSteps(table, signal));
  if (failure) return <Failure error={failure} table={table} />;
  return steps?.length ? <Player steps={steps} table={table} /> : <Loading />;
}

function Player({ steps, table }: { steps: Frame[]; table: SavedTable }) {
  const last = steps.length - 1;
  const [at, setAt] = useState(0);
  const [playing, setPlaying] = useState(false);
  const frame = steps[at] as Frame;
  const { view, event, said } = frame;
  const { title, Summary } = gameOf(view);
  useTitle(`Replay · ${title}`);

  function go(step: number) {
    setPlaying(false);
    setAt(Math.max(0, Math.min(last, step)));
  }

  function playOrPause() {
    if (at === last) setAt(0);
    setPlaying(!playing);
  }

  useEffect(() => {
    if (at === last) setPlaying(false);
    if (!playing || at === last) return;
    const timer = setTimeout(() => setAt(at + 1), STEP_MS * Math.max(pace(), 0.2));
    return () => clearTimeout(timer);
  }, [playing, at, last]);

  const summary = endsRound(event) && (
    <section class="panel" aria-label="Scoring">
      <Summary view={view} />
    </section>
  );
  return (
    <Table
      frame={frame}
      notice={view.result ? <Outcome view={view} result={view.result} /> : summary}
      menu={
        <a class="button" href={links.live(table)}>
          Result
        </a>
      }
    >
      <div class="replay">
        <p role="status">{said}</p>
        <button type="button" aria-label="Step back" onClick={() => go(at - 1)}>
          ‹
        </button>
        <button type="button" class="primary" onClick={playOrPause}>
          {playing ? "Pause" : "Play"}
        </button>
        <button type="button" aria-label="Step forward" onClick={() => go(at + 1)}>
          ›
        </button>
        <input
          type="range"
          aria-label="Step"
          max={last}
          value={at}
          onInput={(input) => go(input.currentTarget.valueAsNumber)}
        />
      </div>
    </Table>
  );
}
