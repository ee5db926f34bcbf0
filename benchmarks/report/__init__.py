"""The report on a game itself: what is counted, and the page that shows it."""
