from offramp_proto import policy_pb2 as _policy_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class FetchRequest(_message.Message):
    __slots__ = ("vehicle",)
    VEHICLE_FIELD_NUMBER: _ClassVar[int]
    vehicle: int
    def __init__(self, vehicle: _Optional[int] = ...) -> None: ...

class Actor(_message.Message):
    __slots__ = ("version", "weights")
    class WeightsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _policy_pb2.Array
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_policy_pb2.Array, _Mapping]] = ...) -> None: ...
    VERSION_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    version: int
    weights: _containers.MessageMap[str, _policy_pb2.Array]
    def __init__(self, version: _Optional[int] = ..., weights: _Optional[_Mapping[str, _policy_pb2.Array]] = ...) -> None: ...

class Trajectory(_message.Message):
    __slots__ = ("vehicle", "version", "arrays")
    class ArraysEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _policy_pb2.Array
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_policy_pb2.Array, _Mapping]] = ...) -> None: ...
    VEHICLE_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    ARRAYS_FIELD_NUMBER: _ClassVar[int]
    vehicle: int
    version: int
    arrays: _containers.MessageMap[str, _policy_pb2.Array]
    def __init__(self, vehicle: _Optional[int] = ..., version: _Optional[int] = ..., arrays: _Optional[_Mapping[str, _policy_pb2.Array]] = ...) -> None: ...

class Receipt(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Signal(_message.Message):
    __slots__ = ("kind", "arrays")
    class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        KIND_UNSPECIFIED: _ClassVar[Signal.Kind]
        START: _ClassVar[Signal.Kind]
        DECIDE: _ClassVar[Signal.Kind]
        FINISH: _ClassVar[Signal.Kind]
    KIND_UNSPECIFIED: Signal.Kind
    START: Signal.Kind
    DECIDE: Signal.Kind
    FINISH: Signal.Kind
    class ArraysEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _policy_pb2.Array
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_policy_pb2.Array, _Mapping]] = ...) -> None: ...
    KIND_FIELD_NUMBER: _ClassVar[int]
    ARRAYS_FIELD_NUMBER: _ClassVar[int]
    kind: Signal.Kind
    arrays: _containers.MessageMap[str, _policy_pb2.Array]
    def __init__(self, kind: _Optional[_Union[Signal.Kind, str]] = ..., arrays: _Optional[_Mapping[str, _policy_pb2.Array]] = ...) -> None: ...
