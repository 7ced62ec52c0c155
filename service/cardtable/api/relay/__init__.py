"""A relay between gRPC's clients and the gRPC library.

The library accepts every connection and reads every call at once, into one queue for each method.
Python can neither see that queue nor close a connection. So clients connect to the relay, which
charges each connection to an account, and passes calls on only as fast as handlers take them.
"""
