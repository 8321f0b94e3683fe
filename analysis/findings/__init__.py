"""The comparisons that a study is about, and the checks that give each its verdict."""
