"""What a move is worth, by playing the game out."""
