"""Stortok, a shedding game for two to five.

A turned card makes its suit high trumps, and the other suit of its colour low trumps. On your turn
you beat the top card of the trick or pick it up, and after playing you draw while the stock lasts.
A trick that everyone has played to is set aside. The last player holding cards is the Stortok, the
great fool. docs/stortok.md has the rules in full.
"""
