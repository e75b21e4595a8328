"""Each task's full record: the columns that an environment adds to its outcomes on request.

Axes as in `offramp.state`. docs/tasks.md defines every column.
"""

from offramp.controls import CONTROLS
from offramp.state import Column, Ended, Outcomes

CONTROL_COLUMNS = {name: f"control_{name}" for name in CONTROLS}


class Recorded(Ended):
    """Tasks of either kind of problem, with their sizes and where their time went.

    In a scenario, the six times follow the part that ended last, and add up to `service_s`.
    """

    input_bits = Column("float64", "outcomes")
    """The size of its upload."""
    output_bits = Column("float64", "outcomes")
    """The size of its result."""
    length_gi = Column("float64", "outcomes")
    """Its work, in billions of instructions."""
    wait_s = Column("float64", "outcomes")
    """From its creation until sending or local work can begin."""
    upload_s = Column("float64", "outcomes")
    """Sending by radio, to an RSU or to another vehicle."""
    backhaul_s = Column("float64", "outcomes")
    """On the fibre from that RSU to another one, or to the cloud."""
    queue_s = Column("float64", "outcomes")
    """At the processor, waiting for a core. It is 0 under processor sharing."""
    compute_s = Column("float64", "outcomes")
    """On a core. Under processor sharing, this includes the slowdown by other tasks."""
    return_s = Column("float64", "outcomes")
    """The result's way back."""


class Records(Outcomes, Recorded):
    """`Outcomes` with each task's full record, which `record=True` asks for.

    The six times, from `wait_s` to `return_s`, follow the part that ended last. They add up to
    `service_s`.

    `control_power` and the other `control_*` columns hold each control's value, whether it was set
    or not. They are NaN where the control acts on none of the task's parts.
    """

    x_m = Column("float32", "outcomes")
    """Where its vehicle was when the task was created, like `y_m` and `rsu`."""
    y_m = Column("float32", "outcomes")
    """The other coordinate of that place."""
    rsu = Column("int32", "outcomes")
    """The covering RSU's server; -1 in a gap."""
    upload_rate_bps = Column("float64", "outcomes")
    """The bits that its parts sent, over the time that they spent sending; NaN for none."""
    part_server = Column("int32", "outcomes parts")
    """In the placement's order: the server that was to compute each part; -1 for none."""
    part_share = Column("float64", "outcomes parts")
    """Each part's fraction of the task."""
    part_finished_s = Column("float64", "outcomes parts")
    """NaN for a part with no share."""
    last_part = Column("int32", "outcomes")
    """The index of the part that ended last; -1 for a declined task."""
    failed_part = Column("int32", "outcomes")
    """The index of the part that made the task fail; -1 for none."""
    failed_phase = Column("int32", "outcomes")
    """The index in `PHASES` of that part's last time; -1 if it failed at its decision or never."""
    foreseen_s = Column("float64", "outcomes")
    """The service time that this part would have had, if a reserved processor refused it."""
    vm_held_share = Column("float64", "outcomes")
    """The share that others held of this part's VM, from 0 to 1, if that had no room for it."""


for _name in CONTROL_COLUMNS.values():
    setattr(Records, _name, Column("float64", "outcomes", _name))
    Records.names.append(_name)
