/** Routes live in the fragment, so that the secrets in links reach no server log. */

export type Route =
  | { screen: "home" }
  | { screen: "recordFile" }
  | { screen: "join"; gameId: string; inviteCode: string }
  | { screen: "watch"; gameId: string; watchToken?: string }
  | { screen: "continue"; gameId: string; token: string }
  | { screen: "play"; gameId: string; seat?: number; inviteCode?: string }
  | { screen: "replay" | "record"; gameId: string; seat?: number };

interface Place {
  gameId: string;
  seat?: number;
}

export function parseRoute(hash: string): Route | undefined {
  // Chat programs often take a sentence's last mark for part of the link.
  const [screen, gameId, last, inviteCode] = hash.replace(/^#\/?|[/.,!?)]+$/g, "").split("/");
  if (!screen) return { screen: "home" };
  if (!gameId) return screen === "record" ? { screen: "recordFile" } : undefined;
  const seat = last ? Number(last) : undefined;
  if (screen === "join" && last) return { screen, gameId, inviteCode: last };
  if (screen === "continue" && last) return { screen, gameId, token: last };
  if (screen === "watch") return { screen, gameId, watchToken: last };
  if (screen === "play") return { screen, gameId, seat, inviteCode };
  if (screen === "replay" || screen === "record") return { screen, gameId, seat };
  return undefined;
}

const path = (...parts: (string | number | undefined)[]) =>
  `#/${parts.filter((part) => part !== undefined && part !== "").join("/")}`;

export const links = {
  home: path(),
  join: (gameId: string, inviteCode: string) => path("join", gameId, inviteCode),
  watch: (gameId: string, watchToken?: string) => path("watch", gameId, watchToken),
  continue: (gameId: string, token: string) => path("continue", gameId, token),
  live: ({ gameId, seat }: Place, inviteCode?: string) =>
    seat === undefined ? path("watch", gameId) : path("play", gameId, seat, inviteCode),
  replay: ({ gameId, seat }: Place) => path("replay", gameId, seat),
  record: ({ gameId, seat }: Place) => path("record", gameId, seat),
  recordFile: path("record"),
};

export const absolute = (link: string) => new URL(link, location.href).href;
