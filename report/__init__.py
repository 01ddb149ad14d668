"""Result objects to HTML, plots and terminal tables."""
