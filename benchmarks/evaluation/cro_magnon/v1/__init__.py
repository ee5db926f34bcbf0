"""The benchmark of v1: be understood by strangers, on new words."""
