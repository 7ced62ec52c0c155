#!/bin/sh
# Plays a whole game against three house bots, with curl and jq.
# usage: [CARDTABLE_API_KEY=KEY] play.sh [spades|stortok] [URL]
set -eu
game=${1:-spades}
server=${2:-http://127.0.0.1:8080}
token=

# usage: call PATH [BODY]
# The key is the same in each of curl's retries, so a repeated move applies once.
call() {
  key=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
  reply=$(curl --silent --show-error --retry 3 "${server%/}/v1/$1" ${2:+--data "$2"} \
    --header "Idempotency-Key: $key" \
    ${token:+--header "Authorization: Bearer $token"} \
    ${CARDTABLE_API_KEY:+--header "X-Api-Key: $CARDTABLE_API_KEY"}) || exit 1
  # After a retry, curl has printed every attempt's body.
  printf %s "$reply" | jq --compact-output --slurp \
    'last | if .error then "\(.error.message)\n" | halt_error(1) else . end'
}

# usage: pick JQ_FILTER, from the last answer
pick() { printf %s "$answer" | jq --raw-output "$1"; }

case $game in
  spades) rules='"spades": {"maxHands": 2}' ;;
  stortok) rules='"stortok": {"deals": 1}' ;;
  *) echo "usage: $0 [spades|stortok] [URL]" >&2 && exit 2 ;;
esac
bot='{"bot": "heuristic"}'
answer=$(call games "{$rules, \"seats\": [{\"name\": \"Shell\"}, $bot, $bot, $bot]}")
id=$(pick .gameId)
token=$(pick '.seats[0].token')
echo "Game $id"

# The view lists the legal moves, so the script needs no rules. This takes the first one.
choose='.view | select(.yourTurn).legal |
  if .blindOffered then "bid \({blind: false})"
  elif .bids != [] then "bid \({tricks: (.bids[3] // .bids[-1])})"
  elif .cards != [] then "play \({card: .cards[0]})"
  else "play \({pickUp: true})" end'

# These bots have moved by the time a call returns, so it is our turn until the game is over.
answer=$(call "games/$id/view")
while move=$(pick "$choose") && [ -n "$move" ]; do
  echo "$move"
  answer=$(call "games/$id/${move%% *}" "${move#* }")
done
pick '.view | "Game over. Winners: \([.players[.result.winners[]].name] | join(", "))"'
