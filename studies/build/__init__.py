"""What `ssslms build` adds to its stages."""
