#!/bin/sh
# A small league in each of three games, with a line for each winner. The first argument is the games a table.
set -eu
for game in Territorial CheGo Igel; do
    kifu tournament --game "$game" --games "${1:-20}" --nodes 300 --random-plies 2 --fail-on-forfeit \
        -p greedy -p random -p 'first=json:jq --unbuffered -r .legal[0]' --out "league-$game.kifu" --resume > /dev/null
    kifu standings --json "league-$game.kifu" |
        jq -r --arg game "$game" 'select(.rank == 1) | "\($game): \(.player), \(.points) of \(.games)"'
done
