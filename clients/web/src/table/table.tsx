import type { Move } from "@cardtable/client";
import type { ComponentChildren } from "preact";
import { gameOf } from "../games";
import type { Frame } from "../live/frames";
import { pace, usePreferences } from "../preferences";
import { links } from "../routes";
import { DialogButton } from "../widgets/dialog";
import { useMedia } from "../widgets/hooks";
import { Hand } from "./hand";
import { Seat } from "./seat";

interface Props {
  frame: Frame;
  /** Whether cards leave the table by themselves. In a replay they wait for the next step. */
  live?: boolean;
  pending?: Move;
  onMove?: (move: Move) => void;
  /** The header's last button. */
  menu: ComponentChildren;
  /** Laid over the middle of the table. */
  notice?: ComponentChildren;
  /** Beside the table on a wide screen, and read aloud on any. */
  log?: ComponentChildren;
  /** The bar above the hand. */
  children: ComponentChildren;
}

/** Draws one frame. Live games and replays differ only in where their frames come from. */
export function Table({ frame, live, pending, onMove, menu, notice, log, children }: Props) {
  const { view } = frame;
  const game = gameOf(view);
  const { fourColours } = usePreferences();
  const isWide = useMedia("(min-width: 1050px) and (min-height: 521px)");
  // A replay keeps the room for it, or the controls would jump about.
  const mayHoldCards = !live || view.status === "GAME_STATUS_PLAYING" || view.hand.length > 0;
  const showsHand = view.seat !== undefined && mayHoldCards;
  const notes = <game.Notes view={view} />;
  return (
    <div
      class={`room ${live ? "live" : ""} ${fourColours ? "four-colours" : ""}`}
      style={{ "--pace": pace() }}
      data-version={view.version}
    >
      <header>
        <a class="button" href={links.home} aria-label="Home">
          ‹
        </a>
        <div class="heading">
          <h1>{game.title}</h1>
          <p>{game.progress(view)}</p>
        </div>
        {!isWide && <DialogButton label="Scores">{notes}</DialogButton>}
        {menu}
      </header>
      <main>
        <div class="felt" data-seats={view.players.length}>
          <ul class="seats" aria-label="Players">
            {view.players.map((player) => (
              <Seat key={player.seat} frame={frame} player={player} />
            ))}
          </ul>
          <div class="centre">
            <game.Centre frame={frame} onMove={onMove} />
          </div>
          {notice && <div class="notice">{notice}</div>}
        </div>
        <div class="bar">{children}</div>
        {showsHand && <Hand view={view} pending={pending} onMove={onMove} />}
      </main>
      <aside class={isWide ? "" : "unseen"} tabIndex={isWide ? 0 : undefined}>
        {isWide && notes}
        {log}
      </aside>
    </div>
  );
}
