"""The frozen, validated design and all that follows from it."""
