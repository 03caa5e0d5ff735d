"""The players' listener."""
