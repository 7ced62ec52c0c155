#!/bin/sh
# As a container's first process, this would otherwise never get a SIGTERM.
trap 'exit 0' TERM

# Numba reads compiled kernels only from a folder that it can write to.
mkdir -p "$NUMBA_CACHE_DIR" && cp -R /opt/cardtable/kernels/. "$NUMBA_CACHE_DIR" ||
  echo "$NUMBA_CACHE_DIR is not writable, so the search bots will compile at their first move." >&2

# A blocked signal is kept until the server has a handler for it. Only GNU's env can block one.
if [ "${1-}" = serve ] && env --block-signal=TERM true 2>/dev/null; then
  exec env --block-signal=TERM cardtable "$@"
fi
exec cardtable "$@"
