"""The games behind the PettingZoo and Gymnasium interfaces."""
