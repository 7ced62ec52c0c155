import type { View } from "@cardtable/client";
import { counted } from "../words";

const UNITS = { day: 86_400, hour: 3600, minute: 60 };

export function duration(seconds: number): string {
  const [unit, size] = Object.entries(UNITS).find(([, size]) => seconds % size === 0) ?? [];
  return counted(seconds / (size ?? 1), unit ?? "second");
}

const inWords = (seconds: string) => duration(Number.parseFloat(seconds));

/** The table's own settings, which no game's rules mention. */
export function tableRules({ clock, allowHints, creatorChoseCards }: View): string {
  const penalty =
    clock?.onTimeout === "TIMEOUT_ACTION_FORFEIT" ? "lose the game" : "a bot makes the move";
  const gain = clock?.increment ? `, and gains ${inWords(clock.increment)} a move` : "";
  return [
    clock?.bank && `Each player has ${inWords(clock.bank)} for the whole game${gain}.`,
    clock && `Move ${clock.turn ? `within ${inWords(clock.turn)}` : "in time"}, or ${penalty}.`,
    clock?.awayAfter && `After ${clock.awayAfter} in a row, it plays on until you are back.`,
    allowHints && "Players may ask for hints.",
    creatorChoseCards && "Whoever created this game chose its cards.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** Rules in the server's words. */
export function Rules({ title, text }: { title: string; text: View["rulesText"] }) {
  return (
    <details class="rules">
      <summary>{title}</summary>
      {text?.sections.map((section) => (
        <p key={section.title}>
          <b>{section.title}.</b> {section.text}
        </p>
      ))}
    </details>
  );
}

export function RulesInForce({ view }: { view: View }) {
  return (
    <>
      {tableRules(view) && <p class="rules">{tableRules(view)}</p>}
      <Rules title="Rules in force" text={view.rulesText} />
    </>
  );
}
