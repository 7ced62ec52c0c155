"""Keeps a bot from reading secrets, or talking to other processes, with Landlock and seccomp."""
