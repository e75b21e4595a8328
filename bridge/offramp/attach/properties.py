"""Which of EdgeCloudSim's properties a description may override."""

from collections.abc import Collection, Iterable

from offramp.errors import SettingError, suggest
from offramp.runtime.builds import PACKAGE
from offramp.runtime.class_files import Mentions

SET_BY = {
    "max_number_of_mobile_devices": "vehicles",
    "simulation_time": "minutes",
    "warm_up_period": "warm_up_minutes",
    "simulation_scenarios": "simulation_scenario",
    "orchestrator_policies": "policies",
}
"""The properties that have a key of their own in a description."""
_SETTINGS = f"{PACKAGE}.core.SimSettings"
_OPTIONAL_TAG = "max_delay_requirement"
_LOG_FILES = ("file_log_enabled", "deep_file_log_enabled")
_GETTERS = {
    **{
        f"{link}_bandwidth": f"get{link.title()}Bandwidth" for link in ("wlan", "man", "wan", "gsm")
    },
    **{
        f"{link}_propagation_delay": f"get{link.title()}PropagationDelay" for link in ("wan", "gsm")
    },
    "lan_internal_delay": "getInternalLanDelay",
    "wlan_range": "getWlanRange",
    "min_number_of_mobile_devices": "getMinNumOfMobileDev",
    "mobile_device_counter_size": "getMobileDevCounterSize",
    **{
        f"{what}_for_{tier}_vm": f"get{what.title()}For{tier.title()}VM"
        for what in ("core", "mips", "ram", "storage")
        for tier in ("cloud", "mobile")
    },
    **{
        f"{side}ern_bound": f"get{side.title()}ernBound"
        for side in ("north", "east", "south", "west")
    },
    **{f"attractiveness_L{level}_mean_waiting_time": "getMobilityLookUpTable" for level in "123"},
}
"""How an application asks `SimSettings` for a property."""


def _is_asked(getter: str, code: Mentions) -> bool:
    """A server manager reads a bandwidth only to size its VMs, which delays nothing."""
    passive = (_SETTINGS, "ServerManager") if getter.endswith("Bandwidth") else _SETTINGS
    return any(
        getter in names and not owner.endswith(passive) for owner, names in code.names.items()
    )


def check_overrides(
    keys: Iterable[str], code: Mentions, links: Collection[str], in_xml: Collection[str]
) -> None:
    """Refuses a property that changes nothing.

    Agents see the bandwidths of the `links`. `in_xml` has the XML files' tags and attributes.
    """
    seen = {f"{link}_bandwidth" for link in links}
    texts = code.strings & code.names.get(_SETTINGS, set())
    read = sorted(one for one in texts - {*in_xml, _OPTIONAL_TAG} if one.isidentifier())
    for key in keys:
        if key in in_xml or key == _OPTIONAL_TAG:
            raise SettingError(
                f"{key} is no property, so `overrides` cannot change it. Edit a copy of the XML "
                "file that has it, and name the copy in `applications` or `edge_devices`."
            )
        if key not in read:
            raise SettingError(f"EdgeCloudSim reads no property {key!r}; {suggest(key, read)}")
        if key in _LOG_FILES:
            raise SettingError(f"overrides.{key} has no effect: offramp writes no log files.")
        if key in _GETTERS and key not in seen and not _is_asked(_GETTERS[key], code):
            raise SettingError(
                f"overrides.{key} has no effect: this application's model never calls "
                f"{_GETTERS[key]}."
            )


def misspelt(keys: Collection[str]) -> list[str]:
    """The delays that a file sets only under a name that EdgeCloudSim does not read."""
    wrong = (key for key in keys if "propogation" in key)
    return [key for key in wrong if key.replace("propogation", "propagation") not in keys]
