import { render } from "preact";
import { useEffect, useErrorBoundary, useState } from "preact/hooks";
import { allowSound } from "./alerts";
import { parseRoute } from "./routes";
import { ContinueHere, StartWatching } from "./screens/arrivals";
import { Home } from "./screens/home";
import { Join } from "./screens/join";
import { Live } from "./screens/live";
import { Failure, Problem } from "./screens/problem";
import { GameRecordReplay, RecordFileReplay } from "./screens/record";
import { Replay } from "./screens/replay";
import { findTable, onTableSaved } from "./storage";

function Screen({ hash }: { hash: string }) {
  const [error] = useErrorBoundary();
  const [, setSaves] = useState(0);
  useEffect(() => onTableSaved(() => setSaves((saves) => saves + 1)), []);
  if (error) return <Failure error={error} />;
  const route = parseRoute(hash);
  if (!route) return <Problem title="That link leads nowhere">Part of it may be missing.</Problem>;
  if (route.screen === "home") return <Home />;
  if (route.screen === "recordFile") return <RecordFileReplay />;
  if (route.screen === "join") return <Join {...route} />;
  if (route.screen === "continue") return <ContinueHere {...route} />;
  const { screen, gameId } = route;
  // Without the seat's token, as when someone passes their address on, this is a guest or a spectator.
  const table = findTable(gameId, "seat" in route ? route.seat : undefined);
  if (!table.token) {
    if ("inviteCode" in route && route.inviteCode) {
      return <Join gameId={gameId} inviteCode={route.inviteCode} />;
    }
    if ("watchToken" in route && route.watchToken) {
      return <StartWatching gameId={gameId} token={route.watchToken} />;
    }
  }
  if (screen === "record") return <GameRecordReplay table={table} />;
  return screen === "replay" ? <Replay table={table} /> : <Live table={table} />;
}

function App() {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = () => setHash(location.hash);
    addEventListener("hashchange", follow);
    follow();
    return () => removeEventListener("hashchange", follow);
  }, []);
  return <Screen key={hash} hash={hash} />;
}

// The table moves the focus by itself, and a ring would puzzle those who only tap or click.
addEventListener("keydown", () => document.documentElement.classList.add("keyboard"), {
  once: true,
});
for (const gesture of ["click", "keydown"]) addEventListener(gesture, allowSound);

render(<App />, document.body.appendChild(document.createElement("div")));
