import type { ExpandRecordResponse, Game, GameRecord } from "@cardtable/client";
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { Refusal } from "../refusal";
import { readRecord } from "../replay/file";
import { Player } from "../replay/player";
import { stepsWithAllHands } from "../replay/steps";
import { links } from "../routes";
import { explain, reasonOf, server } from "../server";
import type { SavedTable } from "../storage";
import { useAction, useLoaded } from "../widgets/hooks";
import { Alert, Loading, Page } from "../widgets/page";
import { Failure } from "./problem";

interface Loaded {
  record: GameRecord;
  expanded: ExpandRecordResponse;
}

/** A finished game on this server, with all the hands. */
export function GameRecordReplay({ table }: { table: SavedTable }) {
  const game = server.game(table.gameId, table.hostToken ?? table.token);
  const { value: expanded, failure } = useLoaded((signal) => game.expandRecord({ signal }));
  if (failure) return <Failure error={failure} title="The hands cannot be shown" />;
  if (!expanded) return <Loading text="Dealing the hands…" />;
  return <RecordReplay expanded={expanded} table={table} menu={<FetchedSave game={game} />} />;
}

async function load(file: Blob): Promise<Loaded> {
  const record = await readRecord(file);
  if (!record.started) throw new Refusal("That game ended before any card was dealt.");
  try {
    return { record, expanded: await server.expandRecord(record) };
  } catch (error) {
    if (!reasonOf(error)?.startsWith("INVALID")) throw error;
    throw new Refusal(`That record is damaged, or from a newer release. ${explain(error)}`);
  }
}

export function RecordFileReplay() {
  const [loaded, setLoaded] = useState<Loaded>();
  const { run, busy, error } = useAction();
  if (loaded)
    return <RecordReplay expanded={loaded.expanded} menu={<Save record={loaded.record} />} />;
  return (
    <Page title="Replay a saved record">
      <div class="panel">
        <label class="field">
          A record file, as saved from a replay
          <input
            type="file"
            accept=".json"
            onChange={({ currentTarget: { files } }) => {
              const file = files?.[0];
              if (file) run(async () => setLoaded(await load(file)));
            }}
          />
        </label>
        {busy && <p role="status">Dealing the hands…</p>}
        <Alert text={error} />
      </div>
    </Page>
  );
}

interface ReplayProps {
  expanded: ExpandRecordResponse;
  table?: SavedTable;
  menu: ComponentChildren;
}

function RecordReplay({ expanded, table, menu }: ReplayProps) {
  const steps = useMemo(() => stepsWithAllHands(expanded), [expanded]);
  const back = table && links.replay(table);
  return <Player steps={steps} gameId={table?.gameId} back={back} menu={menu} />;
}

/** Only saving needs the record itself, so the hands do not wait for it. */
function FetchedSave({ game }: { game: Game }) {
  const { value: record } = useLoaded((signal) => game.record({ signal }));
  return record ? <Save record={record} /> : null;
}

function Save({ record }: { record: GameRecord }) {
  const file = useMemo(() => encodeURIComponent(JSON.stringify(record)), [record]);
  return (
    <a class="button" href={`data:application/json,${file}`} download={`${record.gameId}.json`}>
      Save
    </a>
  );
}
