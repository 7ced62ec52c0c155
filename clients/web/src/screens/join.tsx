import { newRequestId, type View } from "@cardtable/client";
import { useState } from "preact/hooks";
import { gameOf } from "../games";
import { usePreferences } from "../preferences";
import { links } from "../routes";
import { isUnanswered, reasonOf, server } from "../server";
import { findTable, forget, giveUpSeat, load, save, savedTables, saveTable } from "../storage";
import { RulesInForce } from "../table/rules";
import { asPlayer, openSeats } from "../table/seating";
import { useAction, useLoaded } from "../widgets/hooks";
import { Alert, Loading, NameField, Page } from "../widgets/page";
import { nameOf } from "../words";
import { Failure, Problem } from "./problem";

interface Invite {
  gameId: string;
  inviteCode: string;
}

interface JoinRequest {
  inviteCode: string;
  requestId: string;
  name: string;
  seat?: number;
}

/** A request is kept until it is answered, since only its repeat can fetch a lost token. */
const unansweredKey = (gameId: string) => `cardtable.joining.${gameId}`;

/** Goes to the seat that this browser has at the table, and says whether it has one. */
async function returnToSeat(gameId: string): Promise<boolean> {
  for (const table of savedTables().filter((table) => table.gameId === gameId && table.token)) {
    try {
      location.replace(links.live(await asPlayer(table).view()));
      return true;
    } catch (error) {
      if (reasonOf(error) !== "INVALID_TOKEN") throw error;
      giveUpSeat(table);
    }
  }
  return false;
}

async function takeSeat(gameId: string, wanted: JoinRequest): Promise<void> {
  const key = unansweredKey(gameId);
  const request = load<JoinRequest>(key) ?? wanted;
  save(key, request);
  try {
    const { seat, token } = await server.game(gameId).join(request);
    saveTable({ ...findTable(gameId), seat, token });
    forget(key);
    location.replace(links.live({ gameId, seat }));
  } catch (error) {
    if (!isUnanswered(error)) forget(key);
    throw error;
  }
}

/** The invite code shows a private table. A public one takes no code, and needs none. */
async function lookAt({ gameId, inviteCode }: Invite, signal?: AbortSignal): Promise<View> {
  const viewWith = (token?: string) =>
    server.game(gameId, token).view({ rulesText: true }, { signal });
  try {
    return await viewWith();
  } catch (error) {
    if (reasonOf(error) !== "INVALID_TOKEN") throw error;
    return viewWith(inviteCode);
  }
}

export function Join({ gameId, inviteCode }: Invite) {
  const look = (signal?: AbortSignal) => lookAt({ gameId, inviteCode }, signal);
  const { value: view, failure } = useLoaded(async (signal) => {
    if (await returnToSeat(gameId)) return undefined;
    const unanswered = load<JoinRequest>(unansweredKey(gameId));
    if (!unanswered) return look(signal);
    // It goes first, since a private table that it filled no longer shows its lobby.
    await takeSeat(gameId, unanswered);
    return undefined;
  });
  if (reasonOf(failure) === "INVALID_TOKEN") {
    return (
      <Problem title="This invite no longer works">
        The table is full, or the host has replaced the link. Ask the host for a new invite, or for
        the watch link.
      </Problem>
    );
  }
  if (failure) return <Failure error={failure} />;
  return view ? <JoinForm {...{ gameId, inviteCode, look }} first={view} /> : <Loading />;
}

function JoinForm(props: Invite & { first: View; look: () => Promise<View> }) {
  const { gameId, inviteCode } = props;
  const [view, setView] = useState(props.first);
  const [wish, setWish] = useState<number>();
  const { name } = usePreferences();
  const { run, busy, error } = useAction();
  const game = gameOf(view);
  const open = view.result ? [] : openSeats(view);
  const seat = open.find((seat) => seat === wish);
  const unanswered = load<JoinRequest>(unansweredKey(gameId));

  async function join() {
    // Another tab may have sat down meanwhile.
    if (await returnToSeat(gameId)) return;
    try {
      await takeSeat(gameId, { inviteCode, requestId: newRequestId(), name: name.trim(), seat });
    } catch (error) {
      props.look().then(setView, () => {});
      throw error;
    }
  }

  return (
    <Page title={`You are invited to ${game.title}`}>
      <form
        class="panel"
        onSubmit={(event) => {
          event.preventDefault();
          run(join);
        }}
      >
        <ul class="rows" aria-label="Players">
          {view.players.map(({ seat: at, bot }) => {
            const partner = game.partnerOf?.(view, at);
            const hasPartner = partner !== undefined && !open.includes(partner);
            return (
              <li key={at}>
                {open.length > 1 && open.includes(at) ? (
                  <label class="switch">
                    <input
                      type="radio"
                      name="seat"
                      checked={at === seat}
                      onChange={() => setWish(at)}
                    />
                    Sit in seat {at + 1}
                  </label>
                ) : (
                  <bdi class="name">{nameOf(view, at)}</bdi>
                )}
                {bot && <small>{bot} bot</small>}
                {open.includes(at) && hasPartner && (
                  <small class="name">with {nameOf(view, partner)}</small>
                )}
              </li>
            );
          })}
        </ul>
        <RulesInForce view={view} />
        {open.length > 0 && <NameField />}
        {!open.length && !unanswered && (
          <p>{view.result ? "The game is over." : "The table is full."}</p>
        )}
        <Alert text={error} />
        <div class="actions">
          {!view.private && (
            <a class="button" href={links.watch(gameId)}>
              Just watch
            </a>
          )}
          {(open.length > 0 || unanswered) && (
            <button type="submit" class="primary" disabled={busy}>
              Take a seat
            </button>
          )}
        </div>
      </form>
    </Page>
  );
}
