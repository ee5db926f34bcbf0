"""Files, errors and checks of arguments: nothing about games."""
