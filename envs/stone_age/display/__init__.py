"""Stone Age in words and pictures."""
