"""A bot for the runner's tests: `faulty_bot.py PROTOCOL FAULT`. It logs each start to ./starts.txt."""

import json
import os
import signal
import subprocess
import sys
import time

protocol, fault = sys.argv[1:]
with open("starts.txt", "a") as log:
    log.write(f"{os.getpid()}\n")
    if fault == "stubborn":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        log.write(f"{subprocess.Popen(['sleep', '600']).pid}\n")
if fault == "slow-start":
    time.sleep(0.8)

for line in sys.stdin:
    if protocol == "ugi" and not line.startswith("go"):
        print({"ugi": "ugiok", "isready": "readyok"}.get(line.strip(), ""), flush=True)
        continue
    answer = json.loads(line)["legal"][0] if protocol == "json" else "bestmove K@e4"
    if fault == "crash":
        sys.exit(7)
    if fault in ("silent", "stubborn"):
        time.sleep(600)
    while fault == "flood":
        sys.stdout.write("info " * 1000 + "\n" * (protocol == "ugi"))
    if fault == "deaf":
        os.close(0)
    replies = {
        "illegal": "K@e4" if protocol == "json" else answer,
        "gibberish": '}[Game "x"]\x1b',
        "chatty": f"{answer}\nhello",
    }
    text = replies.get(fault, answer) + "\n"
    if fault != "buffered":
        os.write(1, text.encode())
    if fault == "deaf":
        time.sleep(600)
