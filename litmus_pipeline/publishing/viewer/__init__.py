"""The way from a number to its replies: packs of calls, and the scripts that show them."""
