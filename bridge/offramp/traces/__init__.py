"""Recorded traffic: SUMO's output, tables of places in metres or degrees, and ns-2 movements."""

from offramp.traces.loading import load_trace, trace_of
from offramp.traces.samples import Reading
from offramp.traces.trace import Trace

__all__ = ["Reading", "Trace", "load_trace", "trace_of"]
