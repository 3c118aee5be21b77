#!/bin/sh
# The study behind docs/balance.md: study.sh FOLDER [prices] [territorial] [urigel]. It resumes where it stopped.
set -eu
mkdir -p "$1"
cd "$1"
shift

balance() {
    name=$1
    shift
    kifu balance "$@" --jobs 2 --out "$name.kifu" --resume | tee "$name.txt"
}

prices() {
    kifu balance --game Urigel --vary Seats=2,3,4,5 -p greedy --prices --games 50 \
        --jobs 2 --out prices.kifu --resume --json | tee prices.jsonl
}

territorial() {
    balance rules --vary KingRule=edge,free --vary QueenRule=black,none,both --games 1100 \
        -p greedy -p search:nodes=600 -p search:nodes=5000
    balance readings --vary Adjacency=orthogonal,all --vary Link=territory,pieces --games 1100 -p search:nodes=600
    balance komi --set Komi=-1.5 --games 1100 -p search:nodes=5000 --seed 2
    balance more-komi --set Komi=-2 --games 1100 -p search:nodes=5000 --seed 3
    balance random --games 1100 -p random
}

urigel() {
    balance urigel-small --game Urigel --vary Seats=2,3 --games 1100 -p greedy
    balance urigel-large --game Urigel --vary Seats=4,5 --games 880 -p greedy
    balance igel --game Igel --vary Seats=2,3,4,5 --games 60 -p greedy
    kifu stats --jobs 2 urigel-small.kifu urigel-large.kifu igel.kifu | tee stats.txt
    for seats in 2 3 4 5; do
        # One seat bids, and the others never do.
        others=$(for _ in $(seq 2 "$seats"); do echo "-p never=search:depth=1,bids=never"; done)
        # shellcheck disable=SC2086
        kifu tournament --game Urigel --set "Seats=$seats" -p bidder=greedy $others --games 120 \
            --jobs 2 --out "bidder$seats.kifu" --resume 2>&1 > /dev/null | tee "bidder$seats.txt"
    done
}

for part in ${*:-prices territorial urigel}; do "$part"; done
