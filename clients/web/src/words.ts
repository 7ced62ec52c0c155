import type { Player, View } from "@cardtable/client";

export const capitalised = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);

export const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const figure = (points: number) => String(points).replace("-", "−");

export const signed = (points: number) => (points > 0 ? `+${points}` : figure(points));

/** Characters that turn the text after them around. Games stored long ago may have them in names. */
const REVERSING = /\p{Bidi_Control}/gu;
const UNSEEN = /[\p{Default_Ignorable_Code_Point}\s\u2800]/gu;

/** What two names have in common if they look alike. */
const looks = (name: string) => name.normalize("NFKC").replace(UNSEEN, "").toLowerCase();

function givenName({ seat, kind, name }: Player): string {
  if (kind === "PLAYER_KIND_OPEN") return "Open seat";
  // The server names the nameless after their seats, which it counts from 0.
  const isNameless = name === `Seat ${seat}` || !looks(name);
  return isNameless ? `Player ${seat + 1}` : name.replace(REVERSING, "").trim();
}

/** A seat's name, with its number if the name alone could be taken for someone else. */
export function nameOf({ players }: View, seat = 0): string {
  const player = players[seat];
  if (!player) return `Player ${seat + 1}`;
  const name = givenName(player);
  if (player.kind === "PLAYER_KIND_OPEN") return name;
  const others = ["You", ...players.filter((other) => other !== player).map(givenName)];
  return others.map(looks).includes(looks(name)) ? `${name} (${seat + 1})` : name;
}

/** A seat as the subject of a sentence. Sentences use the past tense, which suits "You" too. */
export const who = (view: View, seat = 0) => (seat === view.seat ? "You" : nameOf(view, seat));

/** Several seats as a subject, the viewer first. */
export function whoAll(view: View, seats: number[]): string {
  const ordered = seats.toSorted((a, b) => Number(b === view.seat) - Number(a === view.seat));
  return new Intl.ListFormat("en-GB").format(ordered.map((seat) => who(view, seat)));
}
