"""How a jury's make-up bears on its verdict."""
