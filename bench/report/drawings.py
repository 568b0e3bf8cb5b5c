"""A searched architecture, drawn from its description: data flows upwards."""

import textwrap
from itertools import pairwise

from matplotlib.axes import Axes

_FILLS = {"end": "0.92", "operation": "#d5e8f5", "read-out": "#fbe8c8"}
_MACRO_ITEMS = 7

Box = tuple[float, float, str, str]
"""Across, up, text and kind."""


def draw(panel: Axes, description: str) -> None:
    items = description.split(",")
    tokens = [item for item in items if "=" not in item]
    if tokens == ["extended"]:
        tokens = _stages(dict(item.split("=") for item in items[1:]))
    boxes, arrows = _cell(tokens) if _is_cell(tokens) else _chain(tokens)
    top = max(up for _, up, _, _ in boxes)
    drawn = []
    for across, up, text, kind in boxes:
        frame = {"boxstyle": "round,pad=0.35", "facecolor": _FILLS[kind], "edgecolor": "0.4"}
        drawn.append(panel.text(across, up / top, text, ha="center", va="center", fontsize=8, bbox=frame))
    for start, end in arrows:
        ends = {"patchA": drawn[start].get_bbox_patch(), "patchB": drawn[end].get_bbox_patch()}
        line = {"arrowstyle": "-|>", "color": "0.3", **ends}
        panel.annotate("", drawn[end].get_position(), drawn[start].get_position(), arrowprops=line, zorder=4)
    settings = textwrap.fill(", ".join(item for item in items if "=" in item), 44)
    panel.text(0.5, -0.11, settings, ha="center", va="top", fontsize=7.5, color="0.3")
    panel.set(xlim=(0, 1), ylim=(-0.25, 1.1))
    panel.set_axis_off()


def _is_cell(tokens: list[str]) -> bool:
    inputs = tokens[:-2:2]
    return bool(inputs) and all(token.isdecimal() and 0 < int(token) <= 2 + at for at, token in enumerate(inputs))


def _chain(tokens: list[str]) -> tuple[list[Box], list[tuple[int, int]]]:
    if tokens[:1] == ["first_order"] and len(tokens) % _MACRO_ITEMS == 0:
        steps = [_macro_layer(*tokens[at + 1 : at + _MACRO_ITEMS]) for at in range(0, len(tokens), _MACRO_ITEMS)]
    elif tokens[:1] == ["simple"]:
        widths = [*tokens[2::2], "classes"]
        steps = [f"{operation}\nwidth: {width}" for operation, width in zip(tokens[1::2], widths, strict=False)]
    else:
        steps = tokens
    layers = [("features", "end"), *((step, "operation") for step in steps), ("prediction", "end")]
    return [(0.5, up, text, kind) for up, (text, kind) in enumerate(layers)], list(pairwise(range(len(layers))))


def _stages(settings: dict[str, str]) -> list[str]:
    """The extended network's stages. The settings are written below the drawing."""
    layers = [f"{settings.get('depth', '')} × {settings['layer']}"] if "layer" in settings else []
    early, late = (
        [f"{settings['diffusion']} diffusion"] if settings.get("diffuse") in (stage, "both") else []
        for stage in ("hidden", "logits")
    )
    return ["linear", *early, settings.get("activation", "relu"), *layers, "linear", *late]


def _macro_layer(coefficient: str, aggregator: str, read_out: str, heads: str, width: str, activation: str) -> str:
    shape = f"{heads} × {width}, concatenated" if read_out == "concat" else f"{heads} × classes, averaged"
    return f"{coefficient}, {aggregator}\n{shape}\n{activation}"


def _cell(tokens: list[str]) -> tuple[list[Box], list[tuple[int, int]]]:
    *nodes, read_out, activation = tokens
    inputs, depths = [int(token) - 1 for token in nodes[::2]], [0, 0]
    boxes: list[Box] = [(0.25, 0, "two cells back", "end"), (0.75, 0, "previous cell", "end")]
    # Each node has a lane of its own, next to the node that it reads.
    order = sorted(range(len(inputs)), key=lambda at: _ancestry(inputs, 2 + at))
    for at, (source, operation) in enumerate(zip(inputs, nodes[1::2], strict=True)):
        depths.append(depths[source] + 1)
        boxes.append(((order.index(at) + 0.5) / len(inputs), depths[-1], operation, "operation"))
    boxes.append((0.5, max(depths) + 1, f"{read_out}, then {activation}", "read-out"))
    arrows = [(source, 2 + at) for at, source in enumerate(inputs)]
    return boxes, arrows + [(2 + at, len(boxes) - 1) for at in range(len(inputs))]


def _ancestry(inputs: list[int], node: int) -> list[int]:
    return [node] if node < 2 else [*_ancestry(inputs, inputs[node - 2]), node]
