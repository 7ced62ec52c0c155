/** The menu's links: for spectators, and for the player's own other devices. */

import type { View } from "@cardtable/client";
import { useState } from "preact/hooks";
import { absolute, links } from "../routes";
import { findTable, type SavedTable, saveTable } from "../storage";
import { Button } from "../widgets/button";
import { useAction } from "../widgets/hooks";
import { Alert } from "../widgets/page";
import { QrCode } from "../widgets/qr-code";
import { LoopbackWarning, ShareLink } from "../widgets/share-link";
import { asHost, asPlayer } from "./seating";

interface Props {
  view: View;
  table: SavedTable;
}

export function WatchLink({ view, table }: Props) {
  const { gameId, seat, hostToken, watchToken } = table;
  const { run, error } = useAction();
  if (!view.private) return <ShareLink label="Watch link" link={links.watch(gameId)} />;
  if (!hostToken) return <small>This table is private. The host has its watch link.</small>;

  async function renew() {
    const renewed = await asHost(table).renewWatchToken();
    saveTable({ ...findTable(gameId, seat), watchToken: renewed });
  }
  const question = "Make a new watch link? Everyone who watches with the old one is shut out.";
  return (
    <>
      {watchToken && (
        <ShareLink key={watchToken} label="Watch link" link={links.watch(gameId, watchToken)} />
      )}
      <Button onPress={() => confirm(question) && run(renew)}>Renew the watch link</Button>
      <Alert text={error} />
    </>
  );
}

/** The link has a token of its own, which is never stored here: closing the menu hides it for good. */
export function OtherDevices({ table, seat }: { table: SavedTable; seat: number }) {
  const [link, setLink] = useState<string>();
  const [isSignedOut, setSignedOut] = useState(false);
  const { run, error } = useAction();

  async function makeLink() {
    const { token } = await asPlayer(table).replaceSeat({ seat, newToken: true, keepTokens: true });
    setLink(links.continue(table.gameId, token));
    setSignedOut(false);
  }

  async function signOutOthers() {
    const { token } = await asPlayer(table).replaceSeat({ seat, newToken: true });
    saveTable({ ...findTable(table.gameId, seat), token });
    setLink(undefined);
    setSignedOut(true);
  }

  return (
    <details class="devices">
      <summary>Continue on another device</summary>
      <p>
        Whoever opens the link sees your cards and can play them, so show it to nobody else. This
        device keeps its seat too.
      </p>
      {link ? (
        <>
          <QrCode text={absolute(link)} label="The link as a QR code" />
          <ShareLink label="Link to your seat, shown only once" link={link} />
          <LoopbackWarning />
        </>
      ) : (
        <Button onPress={() => run(makeLink)}>Show a link and QR code</Button>
      )}
      <Button onPress={() => run(signOutOthers)}>Sign out other devices</Button>
      {isSignedOut && <p role="status">Only this device has your seat now.</p>}
      <Alert text={error} />
    </details>
  );
}
