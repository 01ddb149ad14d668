"""The search for steps, schedule and sizes over the bit-exact model."""
