"""The method `talk`, which trains a speaker and a guesser for Cro-Magnon."""
