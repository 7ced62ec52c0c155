"""Everything that a caller can make the process hold or do, with its cost and its bound.

Each cost is resident memory, as measured. `make stress` checks that they add up.

What is held                            Charged or bounded by
--------------------------------------  ----------------------------------------------------------
An HTTP connection, idle or not         server/http_protocol.py
A head or body, whole or half sent      server/http_protocol.py
Pipelined requests, which stay as bytes server/http_protocol.py
An answer that the client has not read  server/http_protocol.py, api/grpc_service.py, api/batch
An inflated body                        api/bodies.py, which stops at the call's size limit
A parsed request, unknown fields too    api/wire.py and api/batch
A socket, its frames and unread results api/websocket/connection.py
A gRPC connection and its waiting calls api/relay
A gRPC call and its metadata            api/grpc_calls.py
Half-sent and inflating gRPC messages   runtime/memory.py. The library holds these out of our
                                        sight, so the process's real size is watched instead.
A watch or long poll                    runtime/places.py
A call in flight                        api/dispatch.py
Parsing, long reads and tables of bots  runtime/workload.py
"""

KIB, MIB = 1 << 10, 1 << 20

# How --max-memory-mb is divided.

# For the code, the cache of games and the bulk jobs that are running. Callers share the rest.
OWN_BYTES = 176 * MIB
# The most for traffic: connections, requests and replies. Watchers may take all but the least.
MAX_TRAFFIC_BYTES = 128 * MIB
MIN_TRAFFIC_BYTES = 32 * MIB
# Connections that hold less than this count as equally light.
LIGHT_BYTES = 64 * KIB
# Within this of the limit, or with this share of it charged to nobody, gRPC connections are shed.
HEADROOM_BYTES = 64 * MIB
MAX_UNCHARGED_SHARE = 5 / 8

# What things cost.

HTTP_CONNECTION_BYTES = 7 * KIB
TLS_BYTES = 48 * KIB
HTTP_REQUEST_BYTES = 7 * KIB
# What has arrived of a request is held twice: as it came, and decoded or joined.
HTTP_COPIES = 2
# Each header or item of metadata, beside its text.
HEADER_BYTES = 192
# The next piece of a stream, which is made before the stream finds that it must wait.
STALLED_BYTES = 32 * KIB
GRPC_CONNECTION_BYTES = 24 * KIB
GRPC_CALL_BYTES = 21 * KIB
BATCH_STREAM_BYTES = 10 * KIB
# With its stream.
SOCKET_BYTES = 18 * KIB
# A buffer that grows and shrinks takes up to this many times what it holds.
SOCKET_COPIES = 2
BATCH_CALL_BYTES = 2 * KIB
# What a watch or long poll adds to its call.
WATCHER_BYTES = 7 * KIB
# A parsed message against its binary form, at worst: a list of empty strings.
PARSED_RATIO = 16

# The size of one request.

MAX_HEAD_BYTES = 64 * KIB
MAX_HEADERS = 128
MAX_QUERY_PARAMETERS = 32
MAX_REQUEST_BYTES = 16 * KIB
# The calls that take more: 1,000 stacked decks, a message of many calls, and a whole record.
MAX_BYTES_BY_CALL = {"NewGame": MIB, "Batch": MIB, "ExpandRecord": 256 * KIB}
# Past this, the gRPC library refuses a message unread. Up to it, our refusal has a reason.
MAX_GRPC_MESSAGE_BYTES = 2 * MIB
MAX_LIST_ENTRIES = 1024
# Enough for 1,000 decks. It is the values in a body that take time to parse, and not its bytes.
MAX_JSON_VALUES = 65_536

# What one connection or stream may have outstanding, before it is made to wait.

# Enough for 10,000 watches. Its client queues any more.
MAX_GRPC_STREAMS = 10_240
# What a gRPC call may send before its handler reads it. The library's default is 4 MiB.
GRPC_WINDOW_BYTES = 16 * KIB
MAX_UNPARSED_BYTES = 256 * KIB
MAX_UNSENT_BYTES = 4 * MIB
# Above this, a transport tells us that it is holding an answer back.
WRITE_BUFFER_BYTES = 4 * KIB
MAX_KERNEL_UNSENT_BYTES = 64 * KIB
MAX_BATCH_CALLS = 1024
MAX_BATCH_BYTES = 8 * MIB
# With more than this unsent, a stream's watches hold only their cursors until the client reads.
MAX_UNSENT_UPDATE_BYTES = 256 * KIB
# Past this, a watch is refused.
MAX_BATCH_WATCHES = 16_000
# The last quarter of --max-calls-in-flight is for connections with fewer calls than this.
FEW_CALLS = 16

# How long a slow client is waited for.

REQUEST_SECONDS = 30.0
UNREAD_SECONDS = 120
# Longer than any load balancer's 600 s, or it would reuse a connection that is being closed.
IDLE_SECONDS = 650

# A socket is pinged this often, and closed if nothing arrives for longer than this many pings.
PING_SECONDS = 20.0
MAX_SILENT_PINGS = 2

# CPU time.

# Parsing this much costs about as much as an ordinary call, at worst.
CALL_SIZED_BYTES = KIB
# The calls that take as long as several ordinary ones, since they deal a new game.
COST_BY_CALL = {"NewGame": 4, "Rematch": 4}
# The calls that may start in one pass of the event loop, before busy peers must take turns.
CALLS_PER_PASS = 32
# So many more may start in any second. Turns would split their round trips to the store.
RUSH_CALLS = 256
# uvloop accepts one connection in a pass. A newcomer would wait a pass for each one ahead of it.
ACCEPTS_PER_PASS = 8
# The gRPC library's queue. Each call in it makes the next wait five passes of the event loop.
MAX_GRPC_QUEUED_CALLS = 8
# What a gRPC connection may pass to the library before another has its turn.
GRPC_FRAMES_PER_TURN = 256
# The reading of backlogs and large bodies that one pass allows without turns, counted in calls.
PACED_CALLS_PER_PASS = 16
# The calls that any peer may start in a pass, however busy it is.
FREE_CALLS_PER_PASS = 4
# What a connection's first request counts as. It is over the free calls, since a flood of new
# connections would otherwise take no turns at all.
NEWCOMER_CALLS = FREE_CALLS_PER_PASS + 1
# After this much work in turns, the event loop is left to other calls.
BURST_SECONDS = 0.003
MAX_BULK_JOBS = 12
MAX_BULK_JOBS_PER_PEER = 4
MAX_BULK_WAITING_BYTES = 48 * MIB
# Less than the SDKs allow an attempt, so that they hear why it failed.
MAX_BULK_WAIT_SECONDS = 8.0
