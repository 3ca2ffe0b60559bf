FORMULAS = [
    "=1+1",
    "+A1",
    "-2+3",
    "@SUM(A1)",
    "=cmd|' /C calc'!A0",
    "\u200b=1",
    "\uff1d1+1",
    "- a list",
    "-5\n+3",
]
HARMLESS = [
    "-5",
    "+0.25",
    "a=b",
    'x",=1+1,"y',
    "one\r\n=two",
    "a;b;c|d\te",
    "None",
    "NA",
    "007",
    "é 漢 🙂 \\n",
    "nul \x00 bell \x07",
    "long " * 30_000 + ".",
    '"' * 70_000 + ".",  # twice as long in CSV
    *["\x01" * 10_000 + "."] * 6,
]
TEXTS = FORMULAS + HARMLESS
PART_BYTES = 160_000
