"""The experiments of Krusienski and Jenkins (2005), and what they show."""
