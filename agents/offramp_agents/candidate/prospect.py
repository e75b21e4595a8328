"""How a share of a task would fare at a server, by the forecast of `greedy`."""

from typing import Any, NamedTuple

import numpy as np

from offramp import prediction
from offramp.forecast import Company, Forecast, Outlook, company_at
from offramp.prediction import Facts, in_loop


class Prospect(NamedTuple):
    """How a share of a task would fare at a server. The numbers are float32."""

    sent: Any
    length_gi: Any
    company: Company
    finish_s: Any
    lateness: Any
    """The finish over the deadline, up to 3."""
    filled: Any
    """The shares that would then be held of its VM."""
    rejected: Any


@in_loop
def prospect_at(
    facts: Facts, forecast: Forecast, row: int, outlook: Outlook, share: float
) -> Prospect:
    """In the network's single precision, which also decides `deadline-greedy`'s ties."""
    single, env, way = np.float32, forecast.env, outlook.way
    sent = single(share)
    length_gi = single(facts.length_gi[env, row]) * sent
    company = company_at(forecast, outlook, length_gi)
    gips, cores = single(outlook.gips), single(outlook.cores)
    compute_s = prediction.sharing_s(length_gi, company.others_gi, gips, cores)
    wire_s = single(outlook.upload_s + (way.backhaul_s + way.result_s))
    travel_s = single(way.queued_s + way.latency_s + way.return_latency_s) + sent * wire_s
    finish_s = prediction.finish_s(single(0), travel_s, compute_s, single(0))
    lateness = min(finish_s / single(max(facts.deadline_s[env, row], 1e-9)), single(3))
    filled = single(company.held) + sent * single(outlook.share)
    rejected = single(filled > single(1 + 1e-6))
    return Prospect(sent, length_gi, company, finish_s, lateness, filled, rejected)
