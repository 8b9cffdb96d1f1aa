"""A constellation's planes: as designed, or as its elements show them."""

import numpy as np

from subpoint.core.constants import Indices
from subpoint.geometry.planes import Shell, designed_shell, inferred_shells
from subpoint.motion.protocol import Motion
from subpoint.scene.constellation import Constellation


def shells_of(
    constellation: Constellation, motion: Motion, satellites: Indices, time_s: float
) -> list[Shell]:
    """Return the shells of some of a constellation's satellites, given as indices into `motion`."""
    design = constellation.design
    if not design or not len(satellites):
        return inferred_shells(motion, satellites, time_s)
    number = motion.ids[satellites] - (constellation.first_id or constellation.elements.ids.min())
    plane_of = (number // (design.satellites // design.planes)).astype(np.intp)
    return [designed_shell(motion, satellites, plane_of, time_s)]
