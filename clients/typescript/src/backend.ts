import { throwIfAborted } from "./abort.js";
import type { Client } from "./client.js";
import type { GameSummary, ListGamesRequest, ListNoticesRequest, Notice } from "./messages.js";
import type { CallOptions } from "./transport.js";

/** Well within the minute after which many proxies cut a silent call. */
const POLL = "25s";

export interface FollowedNotice {
  notice: Notice;
  /** Where to resume once this notice is handled. Some of its page may then come again. */
  after: string;
}

export async function* iterGames(
  client: Client,
  request: ListGamesRequest,
  options?: CallOptions,
): AsyncGenerator<GameSummary, void, undefined> {
  let { pageToken } = request;
  do {
    const page = await client.listGames({ ...request, pageToken }, options);
    yield* page.games;
    pageToken = page.nextPageToken;
  } while (pageToken);
}

export async function* followNotices(
  client: Client,
  { wait = POLL, ...first }: ListNoticesRequest,
  options?: CallOptions,
): AsyncGenerator<FollowedNotice, never, undefined> {
  let after = first.after ?? "";
  // The first call does not wait, since a retry of `fromNow` would start later.
  let page = await client.listNotices({ ...first, after: after || undefined }, options);
  for (;;) {
    for (const [index, notice] of page.notices.entries()) {
      throwIfAborted(options?.signal);
      // Only a page's end has a cursor, so resuming from within it starts the page again.
      yield { notice, after: index === page.notices.length - 1 ? page.nextAfter : after };
    }
    after = page.nextAfter;
    page = await client.listNotices({ ...first, fromNow: undefined, after, wait }, options);
  }
}
