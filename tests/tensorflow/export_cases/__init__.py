"""Holds each converter of `tfgraph export` against TensorFlow, on seeded random graphs."""
