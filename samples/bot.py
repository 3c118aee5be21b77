#!/usr/bin/env python3
"""A whole bot for any game: kifu tournament -p greedy -p 'mine=json:python3 samples/bot.py'"""

import json
import random
import sys

for line in sys.stdin:
    request = json.loads(line)
    legal = request["legal"][:3] if request["state"].get("auction") else request["legal"]
    # The queen is worth most at the end, so she waits while anything else can be placed.
    patient = [action for action in legal if not action.startswith("Q")] or legal
    rng = random.Random(f"{request['seed']} {len(request['moves'])}")
    print(rng.choice(patient), flush=True)
