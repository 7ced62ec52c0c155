import type { ComponentChildren } from "preact";
import { UnknownGame } from "../games";
import { links } from "../routes";
import { explain, reasonOf } from "../server";
import { giveUpSeat, type SavedTable } from "../storage";
import { Button } from "../widgets/button";
import { Page } from "../widgets/page";

interface Props {
  title: string;
  action?: ComponentChildren;
  children: ComponentChildren;
}

export function Problem({ title, action, children }: Props) {
  return (
    <Page title={title}>
      <p role="alert">{children}</p>
      <div class="actions">
        {action}
        <a class="button" href={links.home}>
          New game
        </a>
      </div>
    </Page>
  );
}

interface FailureProps {
  error: unknown;
  table?: SavedTable;
  title?: string;
}

/** Why a table could not be shown, with the best way on. */
export function Failure({ error, table, title = "The table is out of reach" }: FailureProps) {
  if (error instanceof UnknownGame) {
    return (
      <Problem title="This page cannot draw that game">
        Play it in the terminal with “cardtable play”, or through the API.
      </Problem>
    );
  }
  const reason = reasonOf(error);
  if (reason === "GAME_NOT_FOUND") return <Problem title="No such game">{explain(error)}</Problem>;
  if (reason === "INVALID_TOKEN" && table?.token) {
    const leave = () => {
      giveUpSeat(table);
      location.reload();
    };
    return (
      <Problem
        title="You no longer have this seat"
        action={<Button onPress={leave}>Watch the game</Button>}
      >
        The host gave it to someone else, or you signed this device out from another.
      </Problem>
    );
  }
  if (reason === "INVALID_TOKEN") {
    return (
      <Problem title="This table is private">
        To watch it, ask the host for the newest watch link.
      </Problem>
    );
  }
  const retry = (
    <button type="button" class="primary" onClick={() => location.reload()}>
      Try again
    </button>
  );
  return (
    <Problem title={title} action={retry}>
      {explain(error)}
    </Problem>
  );
}
