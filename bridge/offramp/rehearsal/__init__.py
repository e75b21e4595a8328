"""Plays the tasks in flight and a step's placements to their ends, as if no other task came.

`stations` times the work at each radio and processor, `board` fills them from a state, and `plans`
adds a task's placement and reads its outcome. The reward `predicted` and two rules build on it.
"""
