/** Links that carry a token. Each saves it, and goes on to an address that does not show it. */

import { useEffect } from "preact/hooks";
import { links } from "../routes";
import { reasonOf, server } from "../server";
import { findTable, saveTable } from "../storage";
import { useLoaded } from "../widgets/hooks";
import { Loading } from "../widgets/page";
import { Failure, Problem } from "./problem";

interface Props {
  gameId: string;
  token: string;
}

/** Checks a link's token before keeping it, so that an old link cannot replace a good one. */
function useArrival({ gameId, token }: Props, link: string, advice: string) {
  const { value: view, failure } = useLoaded((signal) =>
    server.game(gameId, token).view({}, { signal }),
  );
  useEffect(() => {
    if (!view) return;
    const { seat } = view;
    const keys = seat === undefined ? { watchToken: token } : { seat, token };
    saveTable({ ...findTable(gameId, seat), ...keys });
    location.replace(links.live(view));
  }, [view]);
  if (reasonOf(failure) === "INVALID_TOKEN") {
    return <Problem title={`This ${link} no longer works`}>{advice}</Problem>;
  }
  return failure ? <Failure error={failure} /> : <Loading />;
}

export const StartWatching = (props: Props) =>
  useArrival(props, "watch link", "Ask the host for the newest one.");

export const ContinueHere = (props: Props) =>
  useArrival(props, "link", "Make a new one in the menu of the device that you play on.");
