"""Recorded traffic: SUMO floating-car data, or a CSV file of time, vehicle, x and y."""

from offramp.traces.trace import Trace, load_trace, trace_of

__all__ = ["Trace", "load_trace", "trace_of"]
