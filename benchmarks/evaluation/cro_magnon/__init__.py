"""How well Cro-Magnon's players communicate."""
