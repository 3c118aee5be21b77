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

# Each change by itself, at two strengths and under both readings of Link.
search() {
    for strength in 600:400 3000:200; do
        nodes=${strength%:*}
        for link in territory pieces; do
            for change in QueenBefore=1,4,6,8,10,14 QueenRule=none,both,white KingRule=free,corner Doubling=king,queen,none; do
                balance "search-$nodes-$link-${change%=*}" --set "Link=$link" --vary "$change" \
                    -p "search:nodes=$nodes" --games "${strength#*:}"
            done
        done
    done
}

# The best of those against the published rules, on fresh games, since the best of many looks better than it is.
proposal() {
    for nodes in 3000 600; do
        balance "proposal-$nodes-territory" --vary QueenBefore=1,6 -p "search:nodes=$nodes" --games 3800 --seed 2
        balance "proposal-$nodes-pieces" --set Link=pieces --vary QueenBefore=1,6 -p "search:nodes=$nodes" --games 3100 --seed 2
    done
    balance proposal-greedy --vary QueenBefore=1,6 -p greedy --games 1000 --seed 2
    balance proposal-20000 --set QueenBefore=6 -p search:nodes=20000 --games 300 --seed 2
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
