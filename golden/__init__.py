"""The bit-exact model, floating-point references and theory."""
