"""The exhibits that answer each challenge."""
