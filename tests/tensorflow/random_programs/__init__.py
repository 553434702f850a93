"""Holds tfgraph's rewrites against TensorFlow on seeded random programs.

A program maps x (float32 [batch, 8]), k (an int32) and flag (a bool) to y, and at times to further outputs. It is a
chain of steps, some of which hold chains of their own. To add a kind of step, write a function marked `@kind`.
"""
