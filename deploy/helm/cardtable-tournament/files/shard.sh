# Plays one shard. The pod that finishes last merges them all.
set -eu
shard=$((JOB_COMPLETION_INDEX + 1))
out="$RESULTS/shard-$shard"
if ! mkdir -p "$out" || [ ! -w "$out" ] || [ ! -w "$RESULTS" ]; then
  echo "User $(id -u) cannot write to $RESULTS, so the volume may ignore fsGroup." \
    "Set podSecurityContext.runAsUser to its owner, or results.chown to true." >&2
  exit 2
fi

# A ConfigMap's files are links into one shared folder, and can change during the run. Bots are
# confined to their own folders and known by their code, so they get plain copies.
cp -RLf "$GIVEN"/* .

# Kubernetes may run two pods for one index. The second waits, and then plays whatever is left.
exec 8>>"$RESULTS/.lock-$shard"
flock -n 8 || { echo "Waiting for another pod that plays shard $shard." && flock 8; }
# A run that was started some other way holds only the folder's own lock.
flock "$out/.lock" true

play() {
  cardtable-entrypoint tournament --config tournament.toml ${ENTRIES:+--entries "$ENTRIES"} \
    --jobs "$JOBS" --shard "$shard/$SHARDS" --out "$out"
}
notes=$(mktemp -d)
{ play 2>&1 || echo $? >"$notes/status"; } | tee "$notes/output"
if [ -e "$notes/status" ]; then
  tr -s '\n ' ' ' <"$notes/output" | grep -q "a shard of other bots" || exit "$(cat "$notes/status")"
  earlier="$RESULTS/before-revision-$REVISION"
  echo "The bots have changed, so the tournament starts again. The old results are in $earlier."
  mkdir -p "$earlier"
  mv "$out" "$earlier"
  # Only the first pod finds it there.
  mv "$RESULTS/merged" "$earlier" 2>/dev/null || true
  play
fi

exec 9>>"$RESULTS/.merge-lock"
flock 9
# These notes are this Job's own, since an earlier one may have planned fewer sets.
finished="$RESULTS/.finished-$JOB_UID" merged="$RESULTS/.merged-$JOB_UID"
echo "$shard" >>"$finished"
# Only once: a second merge could be cut short by the Job's end.
if [ "$(sort -u "$finished" | wc -l)" -eq "$SHARDS" ] && [ ! -e "$merged" ]; then
  cardtable tournament merge "$RESULTS"/shard-* --out "$RESULTS/merged"
  touch "$merged"
fi
