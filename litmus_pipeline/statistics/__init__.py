"""The tests and intervals behind every claim. Arrays go in and numbers come out: nothing here is random or does I/O.

SciPy and statsmodels are slow to import, so each function imports what it uses. A ledger's daily build needs
only `scipy.special`, which takes a fifth of the time of `scipy.stats`.
"""
