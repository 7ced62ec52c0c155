version: v2
lint:
  use:
    - STANDARD
    - COMMENTS
  ignore_only:
    # The values are the reasons as they go over the wire.
    ENUM_VALUE_PREFIX:
      - cardtable/v1/errors.proto
    # Watch streams the same Update that ListUpdates pages.
    RPC_RESPONSE_STANDARD_NAME:
      - cardtable/v1/game_service.proto
breaking:
  # The strictest set, since programs import the generated modules by their files' names.
  use:
    - FILE
    - FIELD_NO_DELETE_UNLESS_NUMBER_RESERVED
  # The stored protos are only ever bytes. A field may be renamed, or deleted if it is reserved.
  ignore_only:
    FIELD_SAME_NAME:
      - cardtable/storage
    FIELD_SAME_JSON_NAME:
      - cardtable/storage
    FIELD_NO_DELETE:
      - cardtable/storage
