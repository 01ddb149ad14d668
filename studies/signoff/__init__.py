"""The evidence of a sign-off, put together."""
