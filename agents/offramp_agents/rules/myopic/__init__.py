"""The rule `myopic`: `step` takes the tasks in turn, and `search` finds each one's plan.

`added_cost` weighs a plan, from what each of its jobs would meet at its station (`meeting`), and
from its `tolls`.
"""
