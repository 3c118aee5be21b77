#!/bin/sh
# The study behind docs/balance.md: study.sh FOLDER [PART...]. It resumes where it stopped.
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

for part in ${*:-search}; do "$part"; done
