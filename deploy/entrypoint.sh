#!/bin/sh
# Numba reads compiled kernels only from a folder that it can write to.
mkdir -p "$NUMBA_CACHE_DIR" && cp -R /opt/cardtable/kernels/. "$NUMBA_CACHE_DIR" ||
  echo "$NUMBA_CACHE_DIR is not writable, so the search bots will compile at their first move." >&2
exec cardtable "$@"
