"""A message: gestures or words in a row, sausages of clay, or lines of charcoal."""

from paleogym.authoring import Array, clear, kernel, natural
from paleogym.cro_magnon.rules.components import EMBEZZLE
from paleogym.cro_magnon.rules.deck import CHARCOAL, CLAY, CLAY_VOLUME, GRID
from paleogym.cro_magnon.rules.layout import Message, Position, Tables, Turn

_EDGE = GRID - 1


@kernel(inline=True)
def is_picture(age: int) -> bool:
    return age in (CLAY, CHARCOAL)


@kernel(inline=True)
def volume(tables: Tables, ends: Array, radius: int) -> int:
    return tables.volumes[natural(radius), abs(ends[2] - ends[0]), abs(ends[3] - ends[1])]


@kernel
def clay_left(message: Message, turn: Turn, tables: Tables) -> int:
    left = CLAY_VOLUME >> turn.powas[EMBEZZLE]
    for index in range(message.count):
        left -= volume(tables, message.marks[index], message.marks[index, 4])
    return left


@kernel(inline=True)
def lift_pen(message: Message) -> None:
    clear(message.pen)
    message.points = 0


@kernel(inline=True)
def lift_partner_pen(position: Position) -> None:
    clear(position.partner_pen)
    position.partner_points = 0


@kernel(inline=True)
def clear_message(position: Position) -> None:
    clear(position.message)
    lift_partner_pen(position)


@kernel
def swap_pens(position: Position) -> None:
    message = position.message
    message.points, position.partner_points = position.partner_points, message.points
    for index in range(4):
        message.pen[index], position.partner_pen[index] = position.partner_pen[index], message.pen[index]


@kernel(inline=True)
def add_token(message: Message, token: int) -> None:
    message.marks[message.count, 0] = token
    message.count += 1


@kernel(inline=True)
def add_point(message: Message, cell: int) -> None:
    message.pen[2 * message.points] = cell % GRID
    message.pen[2 * message.points + 1] = cell // GRID
    message.points += 1


@kernel
def finish_mark(message: Message, radius: int, right: int, down: int) -> None:
    """Turn the pen's two points into a mark, which slips whole by so much, unless that leaves the grid."""
    mark, pen = message.marks[message.count], message.pen
    for axis in range(2):
        slip = down if axis else right
        if min(pen[axis], pen[axis + 2]) + slip < 0 or max(pen[axis], pen[axis + 2]) + slip > _EDGE:
            slip = 0
        mark[axis], mark[axis + 2] = pen[axis] + slip, pen[axis + 2] + slip
    mark[4] = radius
    message.count += 1
    lift_pen(message)


@kernel
def remove_mark(message: Message, index: int) -> None:
    message.count -= 1
    for later in range(index, message.count):
        for field in range(5):
            message.marks[later, field] = message.marks[later + 1, field]
    clear(message.marks[message.count])
    if message.count == 0:
        message.animation = 0


@kernel
def cover_quarter(message: Message) -> None:
    """Leave out the pen, and each mark whose middle is in the top left quarter."""
    lift_pen(message)
    for index in range(message.count - 1, -1, -1):
        mark = message.marks[index]
        if mark[0] + mark[2] < _EDGE and mark[1] + mark[3] < _EDGE:
            remove_mark(message, index)


@kernel
def mirror(message: Message, age: int) -> None:
    """Swap a picture's left and right, or reverse a row of tokens."""
    marks, count = message.marks, message.count
    if is_picture(age):
        for index in range(count):
            marks[index, 0], marks[index, 2] = _EDGE - marks[index, 0], _EDGE - marks[index, 2]
        for point in range(message.points):
            message.pen[2 * point] = _EDGE - message.pen[2 * point]
    else:
        for index in range(count // 2):
            marks[index, 0], marks[count - 1 - index, 0] = marks[count - 1 - index, 0], marks[index, 0]
