"""The players of v1, who invent their messages. They share one kernel, and differ in their tables."""
