"""Names for the array types in use. A kernel compiles once for each, so there are few."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Ints = NDArray[np.int64]
Indices = NDArray[np.uint32]  # unsigned, so that kernels skip the test for a negative index
Flags = NDArray[np.bool_]
