"""Finds the likeliest edits that make an invalid record legal, much as a spelling corrector does for a word.

`error_model` says which mistakes people make and what each costs. `candidates` proposes edits and tests them against
the rules. `search` combines them. `corrections` describes and applies the chosen edits. `repair` is the entry point.
"""
