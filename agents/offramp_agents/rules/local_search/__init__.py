"""The rule `local-search`: it starts from `myopic`'s plans, and keeps each change that pays.

`changes` alters one plan, `rehearsed` gives the cost of the whole step, and `sweeps` tries them.
"""
