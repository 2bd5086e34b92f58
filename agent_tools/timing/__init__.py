"""How fast a kernel is: a recording of its instructions, counts from that, and an estimate of the time."""
