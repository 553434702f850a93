from pathlib import Path

import numpy as np
import pytest

import tfgraph_lite as tfg


@pytest.fixture
def root():
    return Path(__file__).resolve().parents[3]


@pytest.fixture
def data(root):
    return root / "tests/data"


@pytest.fixture
def models(root):
    return root / "examples/models"


@pytest.fixture
def digits(models):
    return tfg.load(models / "digits.pb")


@pytest.fixture
def digits_weights():
    """The numbers that tools/generate/make_example_model.py gave TensorFlow."""
    random = np.random.default_rng(0)
    shapes = {"conv1/kernel": (3, 3, 1, 4), "conv1/bias": (4,), "conv2/kernel": (3, 3, 4, 8), "conv2/bias": (8,)}
    shapes |= {"dense/kernel": (392, 10), "dense/bias": (10,)}
    return {name: random.normal(0, 0.2, shape).astype(np.float32) for name, shape in shapes.items()}
