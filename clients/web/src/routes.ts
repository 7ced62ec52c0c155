/** Routes live in the fragment, so that invite codes reach no server log. */

export type Route =
  | { screen: "home" }
  | { screen: "join"; gameId: string; inviteCode: string }
  | { screen: "live" | "replay"; gameId: string; seat?: number };

interface Place {
  gameId: string;
  seat?: number;
}

export function parseRoute(hash: string): Route | undefined {
  // Chat programs often take a sentence's last mark for part of the link.
  const [name, gameId, last] = hash.replace(/^#\/?|[/.,!?)]+$/g, "").split("/");
  if (!name) return { screen: "home" };
  if (!gameId) return undefined;
  const seat = last ? Number(last) : undefined;
  if (name === "join" && last) return { screen: "join", gameId, inviteCode: last };
  if (name === "watch") return { screen: "live", gameId };
  if (name === "play") return { screen: "live", gameId, seat };
  if (name === "replay") return { screen: "replay", gameId, seat };
  return undefined;
}

export const links = {
  home: "#/",
  join: (gameId: string, inviteCode: string) => `#/join/${gameId}/${inviteCode}`,
  live: ({ gameId, seat }: Place) =>
    seat === undefined ? `#/watch/${gameId}` : `#/play/${gameId}/${seat}`,
  replay: ({ gameId, seat }: Place) => `#/replay/${gameId}${seat === undefined ? "" : `/${seat}`}`,
};

export const absolute = (link: string) => new URL(link, location.href).href;
