import type { View } from "@cardtable/client";

/** Each place round the table, as a direction from its centre. */
const DIRECTIONS = {
  bottom: [0, 1],
  left: [-1, 0],
  "top-left": [-0.7, -0.8],
  top: [0, -1],
  "top-right": [0.7, -0.8],
  right: [1, 0],
};

/** By table size, clockwise from the viewer. */
const PLACES: Record<number, (keyof typeof DIRECTIONS)[]> = {
  2: ["bottom", "top"],
  3: ["bottom", "top-left", "top-right"],
  4: ["bottom", "left", "top", "right"],
  5: ["bottom", "left", "top-left", "top-right", "right"],
};

export function placeOf({ players: { length }, seat: own = 0 }: View, seat: number) {
  return PLACES[length]?.[(seat - own + length) % length] ?? "top";
}

/** A seat's direction as CSS variables, for cards to come from or go to. */
export function directionOf(view: View, seat: number, name: "from" | "to" = "from") {
  const [x, y] = DIRECTIONS[placeOf(view, seat)];
  return { [`--${name}-x`]: x, [`--${name}-y`]: y };
}
