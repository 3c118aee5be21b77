#!/usr/bin/env python3
"""A complete bot for any game: kifu tournament -p greedy -p 'mine=json:python3 samples/bot.py'"""

import json
import random
import sys

for line in sys.stdin:
    request = json.loads(line)
    # In an auction, consider only the first few actions, because the rest are ever higher bids.
    legal = request["legal"][:3] if request["state"].get("auction") else request["legal"]
    if request["game"] == "Territorial":  # a piece on the other side's colour has four squares of ours around it
        legal = [move for move in legal if (ord(move[-2]) + ord(move[-1]) + request["seat"]) % 2] or legal
    print(random.Random(request["seed"] + len(request["moves"])).choice(legal), flush=True)
