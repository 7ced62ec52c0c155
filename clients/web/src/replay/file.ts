import type { GameRecord } from "@cardtable/client";
import { Refusal } from "../refusal";

const MAX_BYTES = 2 ** 20;

/** Unlike `Blob.text`, a `FileReader` heeds a byte-order mark. */
const textOf = (file: Blob) =>
  new Promise<string>((resolve) => {
    const reader = new FileReader();
    reader.onloadend = () => resolve(String(reader.result));
    reader.readAsText(file);
  });

/** Reads a bare record, or the whole of `GetRecord`'s response. */
export async function readRecord(file: Blob): Promise<GameRecord> {
  if (file.size > MAX_BYTES) throw new Refusal("That file is over 1 MiB, which no record is.");
  const json = await textOf(file)
    .then(JSON.parse)
    .catch(() => undefined);
  const record = json?.record ?? json;
  if (typeof record?.seed !== "string" || !Array.isArray(record.players) || !record.result) {
    throw new Refusal("That file is not a game’s record.");
  }
  return record;
}
