"""Rise of Tribes in words and pictures."""
