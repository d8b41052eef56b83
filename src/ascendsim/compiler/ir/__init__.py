"""The one IR: scalar expressions, and statements over buffers."""
