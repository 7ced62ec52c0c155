import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { gameOf } from "../games";
import { endsRound } from "../live/frames";
import { pace } from "../preferences";
import { Outcome } from "../table/outcome";
import { Table } from "../table/table";
import { useTitle } from "../widgets/hooks";
import { placeOf, type Step, stepAt } from "./steps";

const STEP_MS = 900;

/** Where each game's replay was left, so that showing all the hands keeps the step. */
const places = new Map<string, number>();

interface Props {
  /** At least one. */
  steps: Step[];
  gameId?: string;
  back?: string;
  menu: ComponentChildren;
}

export function Player({ steps, gameId = "", back, menu }: Props) {
  const last = steps.length - 1;
  const [at, setAt] = useState(() => stepAt(steps, places.get(gameId) ?? 0));
  const [playing, setPlaying] = useState(false);
  const frame = steps[at] as Step;
  const { view, event, said } = frame;
  const { title, Summary } = gameOf(view);
  useTitle(`Replay · ${title}`);

  function go(to: (at: number) => number) {
    setPlaying(false);
    setAt((at) => Math.max(0, Math.min(last, to(at))));
  }

  function playOrPause() {
    if (view.result) setAt(0);
    setPlaying(!playing);
  }

  useEffect(() => {
    if (view.result) setPlaying(false);
    if (!playing || at === last) return;
    const timer = setTimeout(() => setAt(at + 1), STEP_MS * Math.max(pace(), 0.2));
    return () => clearTimeout(timer);
  }, [playing, at]);

  useLayoutEffect(() => void (gameId && places.set(gameId, placeOf(steps, at))), [at]);

  useLayoutEffect(() => {
    function onKey(key: KeyboardEvent) {
      const by = { ArrowLeft: -1, ArrowRight: 1 }[key.key];
      if (!by || key.altKey || key.metaKey || document.querySelector("dialog")) return;
      key.preventDefault();
      go((at) => at + by);
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [last]);

  const summary = endsRound(event) && (
    <section class="panel" aria-label="Scoring">
      <Summary view={view} />
    </section>
  );
  return (
    <Table
      frame={frame}
      hands={frame.hands}
      notice={view.result ? <Outcome view={view} result={view.result} /> : summary}
      back={back}
      menu={menu}
    >
      <div class="replay">
        <p role="status">{said}</p>
        <button type="button" aria-label="Step back" onClick={() => go((at) => at - 1)}>
          ‹
        </button>
        <button type="button" class="primary" onClick={playOrPause}>
          {playing ? "Pause" : "Play"}
        </button>
        <button type="button" aria-label="Step forward" onClick={() => go((at) => at + 1)}>
          ›
        </button>
        <input
          type="range"
          aria-label="Step"
          max={last}
          value={at}
          onInput={({ currentTarget: { valueAsNumber } }) => go(() => valueAsNumber)}
        />
      </div>
    </Table>
  );
}
