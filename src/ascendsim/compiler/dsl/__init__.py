"""The vendor's functions for an operator's mathematics."""
