"""Cro-Magnon's players. They share one kernel, which reads only the observation."""
