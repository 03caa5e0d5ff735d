"""Brings a pack's new edition into a world.

There are three parties: the edition that the world last took in, the new one, and the world. Only what differs between
the editions is looked at, and it is brought in only where the world still agrees with the old one. So play always wins.
"""
