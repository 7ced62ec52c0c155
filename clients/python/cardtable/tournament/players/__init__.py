"""The kinds of bot, and the protocol that outside ones speak. Bots' processes import this."""
