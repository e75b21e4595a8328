"""The devices that learners train on."""

import re

from offramp.errors import HostError, SettingError


def gpu_index(device: str) -> int | None:
    """None for the CPU."""
    if not (match := re.fullmatch(r"cpu|cuda(?::(0|[1-9][0-9]{0,2}))?", device)):
        raise SettingError(f"Unknown device {device!r}; choose from cpu, cuda, cuda:NUMBER.")
    return None if device == "cpu" else int(match[1] or 0)


def require_device(device: str) -> None:
    if (index := gpu_index(device)) is None:
        return
    import torch

    if index >= (found := torch.cuda.device_count()):
        raise HostError(
            f"There is no device {device}: torch {torch.__version__} finds {found} CUDA GPUs. "
            "Use --device cpu, or a machine with a GPU and a CUDA build of torch."
        )
