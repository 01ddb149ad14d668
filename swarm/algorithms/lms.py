"""One LMS filter: eq. 9, with the recursive gradients of eq. 6 where there is feedback."""

from dataclasses import dataclass

from .con_lms import CongregationalLMS


@dataclass(frozen=True)
class LMS(CongregationalLMS):
    name = "lms"
    label = "LMS"
    solitary = True
