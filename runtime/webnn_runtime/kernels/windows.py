"""The geometry of sliding windows, shared by convolution and pooling.

Positions are Python integers and padding is only counted, so huge options cost nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from .arguments import Meaningless, Shape, optional_integers


def permutations_to(order: str, *layouts: str) -> dict[str, Shape]:
    """For each layout, the transposition that puts its axes in `order`."""
    return {layout: tuple(layout.index(axis) for axis in order) for layout in layouts}


INPUT_LAYOUTS = permutations_to("nchw", "nchw", "nhwc")


@dataclass(frozen=True)
class Window:
    """A window along one axis. At place p, its tap t reads element p * stride + t * dilation - before."""

    taps: int
    stride: int
    dilation: int
    before: int
    after: int

    @property
    def extent(self) -> int:
        return (self.taps - 1) * self.dilation + 1

    def places(self, size: int, *, partial: bool = False) -> int:
        """How often it fits on a padded axis; with `partial`, the last place may overhang."""
        slack = self.before + size + self.after - self.extent
        return 1 + (-(-slack // self.stride) if partial else slack // self.stride)

    def span(self, places: int) -> int:
        """The distance from its first tap at the first place to its last tap at the last, inclusive."""
        return (places - 1) * self.stride + self.extent

    def size_covered(self, places: int) -> int:
        """The smallest axis on which it has that many places."""
        return self.span(places) - self.before - self.after

    def from_place(self, place: int) -> "Window":
        """The window whose place 0 is that place of this one."""
        return self.from_element(-place * self.stride)

    def from_element(self, element: int) -> "Window":
        """The same window on an axis that starts at that element of this one."""
        return Window(self.taps, self.stride, self.dilation, self.before + element, self.after)

    def read_by_tap(self, tap: int, places: int, size: int) -> tuple[slice, slice]:
        """The places at which a tap misses the padding, and the elements that it reads there."""
        return _within(size, tap * self.dilation - self.before, self.stride, places)

    def read_densely(self, span: int, size: int) -> tuple[slice, slice]:
        """The part of the padded axis's first `span` positions that is not padding, and its elements."""
        return _within(size, -self.before, 1, span)

    def read_at_place(self, place: int, size: int) -> slice:
        """The elements under the window at one place."""
        return _within(size, place * self.stride - self.before, self.dilation, self.taps)[1]


def _within(size: int, start: int, step: int, count: int) -> tuple[slice, slice]:
    """Which of `count` terms start, start + step, ... lie in [0, size): their numbers and their values."""
    first = max(0, -(start // step))
    last = min(count - 1, (size - 1 - start) // step)
    if first > last:
        return slice(0, 0), slice(0, 0)
    return slice(first, last + 1), slice(start + first * step, start + last * step + 1, min(step, size))


def windows_2d(
    taps: Sequence[int],
    padding: Sequence[int] | None,
    strides: Sequence[int] | None,
    dilations: Sequence[int] | None,
) -> tuple[Window, Window]:
    """The vertical and the horizontal window."""
    if not all(taps):
        raise Meaningless(f"a window of size {list(taps)} covers nothing")
    top, bottom, left, right = optional_integers("padding", padding, 4, least=0)
    strides = optional_integers("strides", strides, 2, least=1)
    dilations = optional_integers("dilations", dilations, 2, least=1)
    return (
        Window(taps[0], strides[0], dilations[0], top, bottom),
        Window(taps[1], strides[1], dilations[1], left, right),
    )
