"""Cro-Magnon's players. They differ in their templates and habits, and share one kernel that reads only the observation."""
