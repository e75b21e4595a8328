"""A training's state in one safetensors file, whose header has all that is no array as JSON."""

import json
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from offramp.errors import SettingError, StorageError
from offramp.runtime.storage import write_whole


def _packed(value: Any, tensors: dict[str, torch.Tensor]) -> Any:
    """JSON in which each container and array is {kind: content}."""
    if isinstance(value, torch.Tensor):
        name = str(len(tensors))
        tensors[name] = value.detach().to("cpu", memory_format=torch.contiguous_format, copy=True)
        return {"tensor": name}
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biuf":
        name = str(len(tensors))
        tensors[name] = torch.from_numpy(np.array(value, order="C"))
        return {"array" if isinstance(value, np.ndarray) else "scalar": name}
    if isinstance(value, Mapping):
        return {"dict": [[_packed(one, tensors) for one in item] for item in value.items()]}
    if isinstance(value, list | tuple):
        kind = "list" if isinstance(value, list) else "tuple"
        return {kind: [_packed(one, tensors) for one in value]}
    if isinstance(value, str | int | float | None):
        return value
    raise SettingError(
        "A snapshot holds dicts, lists, tuples, text, numbers, numeric arrays and tensors, "
        f"not {value!r:.60}."
    )


def _unpacked(value: Any, tensors: dict[str, torch.Tensor]) -> Any:
    if not isinstance(value, dict):
        return value
    [(kind, content)] = value.items()
    if kind == "dict":
        return {_unpacked(key, tensors): _unpacked(one, tensors) for key, one in content}
    if kind in ("list", "tuple"):
        items = [_unpacked(one, tensors) for one in content]
        return items if kind == "list" else tuple(items)
    tensor = tensors[content]
    if kind == "tensor":
        return tensor
    return tensor.numpy() if kind == "array" else tensor.numpy()[()]


def _checksum(state: str, tensors: dict[str, torch.Tensor]) -> str:
    digest = sha256(state.encode())
    digest.update(save(tensors))
    return digest.hexdigest()


def write_snapshot(path: Path, state: Any) -> None:
    tensors: dict[str, torch.Tensor] = {}
    text = json.dumps(_packed(state, tensors))
    write_whole(path, save(tensors, {"state": text, "checksum": _checksum(text, tensors)}))


def read_snapshot(path: Path) -> Any:
    """Tensors come back on the CPU."""
    try:
        with safe_open(path, "pt") as file:
            header, names = file.metadata() or {}, file.keys()
            tensors = {name: file.get_tensor(name).clone() for name in names}
        if header.get("checksum") != _checksum(header.get("state", ""), tensors):
            raise ValueError("it does not match its checksum")
    except (SafetensorError, ValueError) as error:
        raise StorageError(f"{path} is damaged ({error}); delete it to train afresh.") from None
    return _unpacked(json.loads(header["state"]), tensors)
