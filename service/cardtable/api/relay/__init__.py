"""A relay between gRPC's clients and the gRPC library.

The library accepts every connection and reads every call at once, into a queue that Python cannot
see. Nor can Python close one of its connections. So clients connect to the relay, which charges
each connection to an account, and passes calls on only as fast as handlers take them.
"""
