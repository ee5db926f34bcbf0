"""The components as printed, written out apart from the game's own tables."""

WORTH = {"food": 2, "wood": 3, "brick": 4, "stone": 5, "gold": 6}
GOODS = tuple(WORTH)
RESOURCES = GOODS[1:]
LETTERS = dict(zip("WBSG", RESOURCES, strict=True))
SYMBOLS = ("pottery", "writing", "astronomy", "transport", "medicine", "weaving", "art", "music")
TRADES = ("farmers", "tool_makers", "builders", "shamans")

# Name: copies and points.
FIXED_BUILDINGS = {
    **{"WWB": (1, 10), "WWS": (1, 11), "WBB": (1, 11), "WWG": (1, 12), "WSS": (1, 13)},
    **{"BBS": (1, 13), "BBG": (1, 14), "BSS": (1, 14), "SSG": (1, 16)},
    **{"WBS": (2, 12), "WBG": (2, 13), "WSG": (2, 14), "BSG": (2, 15)},
}
# Name: how many resources, and of how many kinds.
KINDS_BUILDINGS = {
    **{"4 of 1 kind": (4, 1), "4 of 2 kinds": (4, 2), "4 of 3 kinds": (4, 3), "4 of 4 kinds": (4, 4)},
    **{"5 of 1 kind": (5, 1), "5 of 2 kinds": (5, 2), "5 of 3 kinds": (5, 3), "5 of 4 kinds": (5, 4)},
}
BUILDING_COPIES = (
    {name: copies for name, (copies, _) in FIXED_BUILDINGS.items()} | dict.fromkeys(KINDS_BUILDINGS, 1) | {"1 to 7": 3}
)

# Number: what it gives at once and how much, what it scores at the end and how many of those.
CARDS = {
    1: ("item dice", 1, "pottery", 1),
    2: ("item dice", 1, "writing", 1),
    3: ("item dice", 1, "astronomy", 1),
    4: ("item dice", 1, "transport", 1),
    5: ("item dice", 1, "builders", 1),
    6: ("item dice", 1, "builders", 2),
    7: ("item dice", 1, "farmers", 1),
    8: ("item dice", 1, "farmers", 2),
    9: ("item dice", 1, "tool_makers", 2),
    10: ("item dice", 1, "tool_makers", 2),
    11: ("food", 7, "pottery", 1),
    12: ("food", 5, "medicine", 1),
    13: ("food", 3, "weaving", 1),
    14: ("food", 1, "weaving", 1),
    15: ("food", 4, "builders", 1),
    16: ("food", 2, "builders", 2),
    17: ("food", 3, "farmers", 2),
    18: ("stone", 2, "transport", 1),
    19: ("stone", 1, "farmers", 1),
    20: ("stone", 1, "shamans", 1),
    21: ("gold", 1, "shamans", 1),
    22: ("brick", 1, "shamans", 2),
    23: ("dice", "gold", "art", 1),
    24: ("dice", "wood", "shamans", 2),
    25: ("dice", "stone", "shamans", 1),
    26: ("score", 3, "music", 1),
    27: ("score", 3, "music", 1),
    28: ("score", 3, "builders", 3),
    29: ("tool", 1, "art", 1),
    30: ("agriculture", 1, "astronomy", 1),
    31: ("agriculture", 1, "farmers", 1),
    32: ("extra card", 1, "writing", 1),
    33: ("one-use tool", 4, "tool_makers", 1),
    34: ("one-use tool", 3, "tool_makers", 1),
    35: ("one-use tool", 2, "tool_makers", 2),
    36: ("two resources", 1, "medicine", 1),
}

TOOL_LADDER = (
    *((0, 0, 0), (1, 0, 0), (1, 1, 0), (1, 1, 1), (2, 1, 1), (2, 2, 1), (2, 2, 2)),
    *((3, 2, 2), (3, 3, 2), (3, 3, 3), (4, 3, 3), (4, 4, 3), (4, 4, 4)),
)
