"""Numeric columns from text tables, as scripts, instruments and spreadsheets save them."""
