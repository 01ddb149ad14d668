"""The bit-exact model (`model.Model`, `compiled.CompiledModel`), references and theory."""
