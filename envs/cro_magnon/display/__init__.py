"""Cro-Magnon in words and pictures."""
