"""The typed shape of results. It imports no numerical library, so every layer can use it.

Each field's description is the documentation of `results.json`, and goes into its JSON Schema.
"""
