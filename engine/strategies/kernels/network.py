"""AlphaZero's network as it plays: fully connected layers from a state's planes to its outputs."""

from plywise.engine.jit import F32, Array, entry, inline, single, skip, struct
from plywise.engine.jit.vectors import add_weighted_rows

HIDDEN_LAYERS = 3
VALUE, POLICY = 0, 1  # among the outputs: the value before its tanh, and the first move's logit
ZERO = single(0.0)


@struct
class Layers:
    units: int  # in each hidden layer
    parameters: Array[F32]  # for each layer: its biases, then a row of weights for each input
    scales: Array[F32]  # bring the inputs to about ±1
    inputs: Array[F32]
    hidden: Array[F32]
    outputs: Array[F32]
    active: Array[int]  # room for the indices of any layer's inputs


@entry
def forward(layers: Layers) -> None:
    """From `inputs` to `outputs`."""
    inputs, count, units = layers.inputs, len(layers.inputs), layers.units
    for index in range(count):
        inputs[index] *= layers.scales[index]
    parameters = layers.parameters
    for layer in range(HIDDEN_LAYERS):
        sums = skip(layers.hidden, layer * units)
        weigh(sums, parameters, inputs, count, units, layers.active)
        for unit in range(units):
            sums[unit] = max(sums[unit], ZERO)
        parameters, inputs, count = skip(parameters, (count + 1) * units), sums, units
    weigh(layers.outputs, parameters, inputs, count, len(layers.outputs), layers.active)


@inline
def weigh(
    sums: Array[F32],
    parameters: Array[F32],
    inputs: Array[F32],
    count: int,
    width: int,
    active: Array[int],
) -> None:
    """Most inputs are 0, and their rows are not read. Listing the others needs no branch."""
    found = 0
    for index in range(count):
        active[found] = index
        found += inputs[index] != 0
    for unit in range(width):
        sums[unit] = parameters[unit]
    for place in range(found):
        row = skip(parameters, (1 + active[place]) * width)
        add_weighted_rows(sums, row, skip(inputs, active[place]), 1, 1, width)
