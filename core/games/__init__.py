"""One module or package a game; `registry` lists them."""
