import type { ComponentChildren } from "preact";
import { gameOf } from "../games";
import type { Line } from "../live/director";
import type { Frame } from "../live/frames";
import type { Presence } from "../live/presence";
import type { Moves } from "../live/use-moves";
import { pace, usePreferences } from "../preferences";
import { links } from "../routes";
import { DialogButton } from "../widgets/dialog";
import { useMedia } from "../widgets/hooks";
import { AllHands } from "./all-hands";
import { Hand } from "./hand";
import { Log } from "./log";
import { Seat } from "./seat";

interface Props {
  frame: Frame;
  /** Whether cards leave the table by themselves. In a replay they wait for the next step. */
  live?: boolean;
  presence?: Presence;
  moves?: Moves;
  /** Every seat's cards, to show in place of the viewer's. */
  hands?: string[][];
  /** Where the header's first button leads. */
  back?: string;
  /** The header's last button. */
  menu: ComponentChildren;
  /** Laid over the middle of the table. */
  notice?: ComponentChildren;
  /** Beside the table on a wide screen, and read aloud on any. */
  log?: Line[];
  /** The bar above the hand. */
  children: ComponentChildren;
}

/** Draws one frame. Live games and replays differ only in where their frames come from. */
export function Table({
  frame,
  live,
  presence,
  moves,
  hands,
  back = links.home,
  menu,
  notice,
  log,
  children,
}: Props) {
  const { view } = frame;
  const game = gameOf(view);
  const { fourColours } = usePreferences();
  const isWide = useMedia("(min-width: 1050px) and (min-height: 521px)");
  // The room for a hand is kept while it is empty, or the table and a replay's controls would jump.
  const needsRoom = notice || view.legal?.blindOffered || view.status !== "GAME_STATUS_PLAYING";
  const showsHand = view.seat !== undefined && (!live || view.hand.length > 0 || !needsRoom);
  const notes = <game.Notes view={view} />;
  return (
    <div
      class={`room ${live ? "live" : ""} ${fourColours ? "four-colours" : ""}`}
      style={{ "--pace": pace() }}
      data-version={view.version}
    >
      <header>
        <a class="button" href={back} aria-label="Back">
          ‹
        </a>
        <div class="heading">
          <h1>{game.title}</h1>
          <p>{game.progress(view)}</p>
        </div>
        {!isWide && (
          <DialogButton label="Scores">
            {notes}
            {log && <Log lines={log} />}
          </DialogButton>
        )}
        {menu}
      </header>
      <main>
        <div class="felt" data-seats={view.players.length}>
          <ul class="seats" aria-label="Players">
            {view.players.map((player) => (
              <Seat key={player.seat} {...{ frame, player, presence }} />
            ))}
          </ul>
          <div class="centre">
            <game.Centre frame={frame} />
          </div>
          {notice && <div class="notice">{notice}</div>}
        </div>
        <div class="bar">{children}</div>
        {showsHand && <Hand view={view} moves={moves} />}
        {hands && <AllHands view={view} hands={hands} />}
      </main>
      <aside class={isWide ? "" : "unseen"} tabIndex={isWide ? 0 : undefined}>
        {isWide && notes}
        {log && <Log lines={log} isAnnounced />}
      </aside>
    </div>
  );
}
