"""Unit behaviours: finite state machines that carry out an order while the rules think of other things."""
