"""The quickest pace for a rule that treats all vehicles alike."""

from dataclasses import replace

from offramp import Interface, Scenario


def quickest_pace(interface: Interface, scenario: Scenario) -> Interface:
    """Where tasks arrive one at a time, a step then has one row, and not one for each vehicle."""
    singly = scenario.arrivals != "together" and not scenario.slotted and not scenario.workload
    return replace(interface, pace="task") if singly else interface
