"""One module for each format of signal file. `formats.open_sources` chooses among them."""
