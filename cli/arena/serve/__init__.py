"""kifu as the engine, for another program's runner."""
