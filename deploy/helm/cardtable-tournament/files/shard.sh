# Plays one shard. The pod that finishes last merges them all.
set -eu
shard=$((JOB_COMPLETION_INDEX + 1))
cardtable-entrypoint tournament --config tournament.toml --jobs "$JOBS" \
  --shard "$shard/$SHARDS" --out "$RESULTS/shard-$shard"

# The list is this Job's own, since an earlier one may have planned fewer sets.
exec 9>>"$RESULTS/.finished-$JOB_UID"
flock 9
echo "$shard" >&9
if [ "$(sort -u "$RESULTS/.finished-$JOB_UID" | wc -l)" -eq "$SHARDS" ]; then
  cardtable tournament merge "$RESULTS"/shard-* --out "$RESULTS/merged"
fi
