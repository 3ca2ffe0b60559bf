"""The tests and intervals behind every claim. Arrays go in and numbers come out: nothing here is random or does I/O.

SciPy is slow to import, so each function imports what it uses, and a command with nothing to build never loads it.
"""
