"""The public API: messages and the gRPC stub, generated from the protos beside them."""
