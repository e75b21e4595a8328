"""Unmodified EdgeCloudSim applications, in which an agent chooses each task's target."""

from offramp.attach.application import Application, load_application
from offramp.attach.batch import AppBatch
from offramp.attach.deciders import Layers, OwnPolicy
from offramp.attach.env import AppEnv, app_env
from offramp.attach.layout import AppOutcomes, AppRecords, AppState, AppStatus

__all__ = [
    "AppBatch",
    "AppEnv",
    "AppOutcomes",
    "AppRecords",
    "AppState",
    "AppStatus",
    "Application",
    "Layers",
    "OwnPolicy",
    "app_env",
    "load_application",
]
