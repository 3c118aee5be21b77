#!/bin/sh
# The study behind docs/designing.md: study.sh FOLDER [PART...]. It resumes where it stopped.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "$1"
cd "$1"
shift

balance() {
    name=$1
    shift
    kifu balance "$@" --jobs 2 --out "$name.kifu" --resume --csv > "$name.csv"
    echo "$name.csv is written"
}

# Each change by itself.
search() {
    for change in QueenBefore=1,4,6,8,10,14 QueenRule=none,both KingRule=free Doubling=king,none; do
        balance "search-${change%=*}" --vary "$change" -p search:nodes=600 --games 400
    done
}

# The best of those against the published rules, on fresh games, since the best of many looks better than it is.
proposal() {
    for nodes in 600 3000; do
        set -- -p "search:nodes=$nodes" --games 1000 --seed 2
        balance "proposal-$nodes-komi" --vary Komi=0,-1.5 "$@"
        balance "proposal-$nodes-queen" --vary QueenBefore=6,14 "$@"
        balance "proposal-$nodes-pieces" --set Link=pieces "$@"
    done
}

prices() {
    for table in 2:300 3:200 4:150; do
        balance "prices-${table%:*}" --game Urigel --set "Seats=${table%:*}" -p greedy --prices --games "${table#*:}" --seed 4
    done
}

# The published rules, and then each change by itself.
auctions() {
    for seats in 2 3 4; do
        balance "urigel-$seats" --game Urigel --set "Seats=$seats" -p greedy --games 600
        for change in Naming=drawn Bidding=open Sixes=2 ChipReturn=2 HedgehogsHome=2; do
            balance "urigel-$seats-${change%=*}" --game Urigel --set "Seats=$seats" --set "$change" -p greedy --games 150
        done
        if [ ! -f "naming-$seats.txt" ]; then
            (cd "$root" && python -m benchmarks.auctions "$seats") > naming.part
            mv naming.part "naming-$seats.txt"
        fi
    done
    balance igel --game Igel --vary Seats=2,3,4 -p greedy --games 100
}

for part in ${*:-search proposal prices auctions}; do "$part"; done
