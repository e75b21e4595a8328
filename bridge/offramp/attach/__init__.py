"""Unmodified EdgeCloudSim applications, in which an agent chooses each task's target."""

from offramp.attach.application import PREFIX, Application, load_application
from offramp.attach.batch import AppBatch, Layers
from offramp.attach.env import AppEnv, app_env
from offramp.attach.layout import AppOutcomes, AppState, AppStatus

__all__ = [
    "PREFIX",
    "AppBatch",
    "AppEnv",
    "AppOutcomes",
    "AppState",
    "AppStatus",
    "Application",
    "Layers",
    "app_env",
    "load_application",
]
