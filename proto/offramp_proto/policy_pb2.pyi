from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Array(_message.Message):
    __slots__ = ("type", "shape", "data")
    class Type(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        TYPE_UNSPECIFIED: _ClassVar[Array.Type]
        BOOL: _ClassVar[Array.Type]
        UINT8: _ClassVar[Array.Type]
        INT32: _ClassVar[Array.Type]
        INT64: _ClassVar[Array.Type]
        FLOAT32: _ClassVar[Array.Type]
        FLOAT64: _ClassVar[Array.Type]
    TYPE_UNSPECIFIED: Array.Type
    BOOL: Array.Type
    UINT8: Array.Type
    INT32: Array.Type
    INT64: Array.Type
    FLOAT32: Array.Type
    FLOAT64: Array.Type
    TYPE_FIELD_NUMBER: _ClassVar[int]
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    type: Array.Type
    shape: _containers.RepeatedScalarFieldContainer[int]
    data: bytes
    def __init__(self, type: _Optional[_Union[Array.Type, str]] = ..., shape: _Optional[_Iterable[int]] = ..., data: _Optional[bytes] = ...) -> None: ...

class OpenRequest(_message.Message):
    __slots__ = ("name", "json", "application_json")
    NAME_FIELD_NUMBER: _ClassVar[int]
    JSON_FIELD_NUMBER: _ClassVar[int]
    APPLICATION_JSON_FIELD_NUMBER: _ClassVar[int]
    name: str
    json: str
    application_json: str
    def __init__(self, name: _Optional[str] = ..., json: _Optional[str] = ..., application_json: _Optional[str] = ...) -> None: ...

class Interface(_message.Message):
    __slots__ = ("pace", "order", "observation", "actions", "selector", "reward", "jobs", "controls", "flat")
    PACE_FIELD_NUMBER: _ClassVar[int]
    ORDER_FIELD_NUMBER: _ClassVar[int]
    OBSERVATION_FIELD_NUMBER: _ClassVar[int]
    ACTIONS_FIELD_NUMBER: _ClassVar[int]
    SELECTOR_FIELD_NUMBER: _ClassVar[int]
    REWARD_FIELD_NUMBER: _ClassVar[int]
    JOBS_FIELD_NUMBER: _ClassVar[int]
    CONTROLS_FIELD_NUMBER: _ClassVar[int]
    FLAT_FIELD_NUMBER: _ClassVar[int]
    pace: str
    order: str
    observation: str
    actions: str
    selector: str
    reward: str
    jobs: bool
    controls: _containers.RepeatedScalarFieldContainer[str]
    flat: bool
    def __init__(self, pace: _Optional[str] = ..., order: _Optional[str] = ..., observation: _Optional[str] = ..., actions: _Optional[str] = ..., selector: _Optional[str] = ..., reward: _Optional[str] = ..., jobs: _Optional[bool] = ..., controls: _Optional[_Iterable[str]] = ..., flat: _Optional[bool] = ...) -> None: ...

class OpenReply(_message.Message):
    __slots__ = ("session", "interface")
    SESSION_FIELD_NUMBER: _ClassVar[int]
    INTERFACE_FIELD_NUMBER: _ClassVar[int]
    session: str
    interface: Interface
    def __init__(self, session: _Optional[str] = ..., interface: _Optional[_Union[Interface, _Mapping]] = ...) -> None: ...

class ActRequest(_message.Message):
    __slots__ = ("session", "arrays", "stepped", "supplement")
    class ArraysEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Array
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Array, _Mapping]] = ...) -> None: ...
    SESSION_FIELD_NUMBER: _ClassVar[int]
    ARRAYS_FIELD_NUMBER: _ClassVar[int]
    STEPPED_FIELD_NUMBER: _ClassVar[int]
    SUPPLEMENT_FIELD_NUMBER: _ClassVar[int]
    session: str
    arrays: _containers.MessageMap[str, Array]
    stepped: bool
    supplement: bool
    def __init__(self, session: _Optional[str] = ..., arrays: _Optional[_Mapping[str, Array]] = ..., stepped: _Optional[bool] = ..., supplement: _Optional[bool] = ...) -> None: ...

class Placement(_message.Message):
    __slots__ = ("server", "share", "controls")
    class ControlsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Array
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Array, _Mapping]] = ...) -> None: ...
    SERVER_FIELD_NUMBER: _ClassVar[int]
    SHARE_FIELD_NUMBER: _ClassVar[int]
    CONTROLS_FIELD_NUMBER: _ClassVar[int]
    server: Array
    share: Array
    controls: _containers.MessageMap[str, Array]
    def __init__(self, server: _Optional[_Union[Array, _Mapping]] = ..., share: _Optional[_Union[Array, _Mapping]] = ..., controls: _Optional[_Mapping[str, Array]] = ...) -> None: ...

class NamedActions(_message.Message):
    __slots__ = ("arrays",)
    class ArraysEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Array
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Array, _Mapping]] = ...) -> None: ...
    ARRAYS_FIELD_NUMBER: _ClassVar[int]
    arrays: _containers.MessageMap[str, Array]
    def __init__(self, arrays: _Optional[_Mapping[str, Array]] = ...) -> None: ...

class Needs(_message.Message):
    __slots__ = ("arrays",)
    ARRAYS_FIELD_NUMBER: _ClassVar[int]
    arrays: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, arrays: _Optional[_Iterable[str]] = ...) -> None: ...

class ActReply(_message.Message):
    __slots__ = ("actions", "placement", "needs", "named_actions")
    ACTIONS_FIELD_NUMBER: _ClassVar[int]
    PLACEMENT_FIELD_NUMBER: _ClassVar[int]
    NEEDS_FIELD_NUMBER: _ClassVar[int]
    NAMED_ACTIONS_FIELD_NUMBER: _ClassVar[int]
    actions: Array
    placement: Placement
    needs: Needs
    named_actions: NamedActions
    def __init__(self, actions: _Optional[_Union[Array, _Mapping]] = ..., placement: _Optional[_Union[Placement, _Mapping]] = ..., needs: _Optional[_Union[Needs, _Mapping]] = ..., named_actions: _Optional[_Union[NamedActions, _Mapping]] = ...) -> None: ...

class CloseRequest(_message.Message):
    __slots__ = ("session",)
    SESSION_FIELD_NUMBER: _ClassVar[int]
    session: str
    def __init__(self, session: _Optional[str] = ...) -> None: ...

class CloseReply(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
