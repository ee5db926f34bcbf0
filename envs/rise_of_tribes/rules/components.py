"""The names and numbers that no component file changes, and the caps on those that one may."""

MAX_PLAYERS = 4
MEMBERS = 20  # of each tribe
VILLAGES = 12  # for all tribes together
WINNING_SCORE = 15
HEX_LIMIT = 5

# A terrain yields the resource of the same index, and an item is paid for with it.
RESOURCES = ("food", "wood", "stone")
FOOD, WOOD, STONE = range(3)
TERRAINS = ("lake", "forest", "mountain")
LAKE, FOREST, MOUNTAIN = range(3)
ITEMS = ("altar", "canoe", "walls")
ALTAR, CANOE, WALLS = range(3)
RESOURCE_PAIRS = tuple((first, second) for first in range(3) for second in range(first, 3))

FACES = ("sun", "moon", "blank")
SUN, MOON, BLANK = range(3)
STRENGTHS = ("moons", "neither", "suns")
MOONS, NEITHER, SUNS = range(3)
ACTIONS = ("grow", "move", "gather", "lead")
GROW, MOVE, GATHER, LEAD = range(4)
QUEUE_LENGTH = 3

# The kinds of goal. The first four effects strengthen the action of the same index.
EFFECTS = ("grow_more", "move_more", "gather_more", "lead_more", "shoot_first", "food_from_suns")
GROW_MORE, MOVE_MORE, GATHER_MORE, LEAD_MORE, SHOOT_FIRST, FOOD_FROM_SUNS = range(6)
CONDITIONS = (
    *("occupy_lakes", "occupy_forests", "occupy_mountains", "occupy_hexes", "connected_majority"),
    *("control_each_terrain", "gather_resources", "survive_conflicts", "destroy_villages"),
)
OCCUPY_LAKES, OCCUPY_FORESTS, OCCUPY_MOUNTAINS, OCCUPY_HEXES, CONNECTED_MAJORITY = range(6, 11)
CONTROL_EACH_TERRAIN, GATHER_RESOURCES, SURVIVE_CONFLICTS, DESTROY_VILLAGES = range(11, 15)
KINDS = EFFECTS + CONDITIONS

EVENTS = (
    *("discovery", "drought", "invaders", "mild winter", "plentiful food", "plentiful wood"),
    *("plentiful stone", "shared knowledge", "mammoth", "sabertooth", "volcano", *ITEMS),
    *("abandoned village", "chieftain"),
)
DISCOVERY, DROUGHT, INVADERS, MILD_WINTER, FIRST_PLENTIFUL = range(5)
SHARED_KNOWLEDGE, MAMMOTH, SABERTOOTH, VOLCANO, FIRST_ITEM = range(7, 12)
ABANDONED_VILLAGE, CHIEFTAIN = 14, 15
LATE_EVENTS = 1 << ABANDONED_VILLAGE | 1 << CHIEFTAIN  # they join the deck with the first village
EARLY_EVENTS = (1 << len(EVENTS)) - 1 & ~LATE_EVENTS
EVENT_SLOTS = 2

DISCOVERY_STOCK = 2
FIRST_INVADERS, MAX_INVADERS, INVADER_POINTS = 3, 5, 2
WINTER_GROWTH = 2
PLENTIFUL_STOCK, PLENTIFUL_BONUS = 6, 2
KNOWLEDGE_USES = 3
MAMMOTH_PARTY, MAMMOTH_FOOD, TAMING_POINTS = 4, 3, 3
VOLCANO_LOSSES = (0, 2, 1)  # by the face of the doubles
ITEM_PRICE = 3
LIKE_OFFERING = 4
MAX_BID, HIGH_BID = 10, 5

MAX_GOALS = 15
MAX_VILLAGE_COSTS = 8
MAX_COST = 20  # of one resource
MAX_POWER = (12, 12, 6, 6)  # on the action board, by action
MAX_YIELD = 4
MAX_EFFECT = 6  # of all the cards of one kind together
MAX_GATHERED = MAX_POWER[GATHER] * MAX_YIELD + MAX_EFFECT
