#!/bin/sh
# Plays a small league in each of three games, and prints the winners. The argument is the number of games for each pair.
set -eu
for game in Territorial CheGo Igel; do
    kifu tournament --game "$game" --games "${1:-20}" --nodes 300 --random-plies 2 --fail-on-forfeit \
        -p greedy -p random -p 'first=json:jq --unbuffered -r .legal[0]' --out "league-$game.kifu" --resume > /dev/null
    kifu standings --json "league-$game.kifu" |
        jq -r --arg game "$game" 'select(.rank == 1) | "\($game): \(.player), \(.points) of \(.games)"'
done
