from mxnet import nd
from mxnet.gluon import nn, rnn


# %% right: batch first
class Forecaster(nn.Block):
    def __init__(self, kind, units, outputs):
        super().__init__()
        if kind == "rnn":
            self.layer = rnn.RNN(units, activation="tanh", layout="NTC")
        else:
            self.layer = rnn.GRU(units, layout="NTC")
        self.dense = nn.Dense(outputs)

    def forward(self, inputs):
        states = self.layer(inputs)
        return self.dense(states[:, -1, :])


# %% right: a hybrid block that puts time first
class Forecaster(nn.HybridBlock):
    def __init__(self, kind, units, outputs, **kwargs):
        super().__init__(**kwargs)
        with self.name_scope():
            self.head = nn.Dense(outputs, flatten=False)
            self.body = rnn.GRU(units) if kind == "gru" else rnn.RNN(units, activation="tanh")

    def hybrid_forward(self, F, x):
        return self.head(F.SequenceLast(self.body(F.swapaxes(x, 0, 1))))


# %% right: a cell, stepped by hand
class Forecaster(nn.Block):
    def __init__(self, kind, units, outputs):
        super().__init__()
        self.cell = {"rnn": rnn.RNNCell, "gru": rnn.GRUCell}[kind](units)
        self.dense = nn.Dense(outputs)

    def forward(self, inputs):
        state = self.cell.begin_state(batch_size=len(inputs))
        for t in range(inputs.shape[1]):
            output, state = self.cell(inputs[:, t], state)
        return self.dense(output)


# %% right: the final state that the layer returns
class Forecaster(nn.Block):
    def __init__(self, kind, units, outputs):
        super().__init__()
        if kind == "rnn":
            self.layer = rnn.RNN(units, activation="tanh", layout="NTC")
        else:
            self.layer = rnn.GRU(units, layout="NTC")
        self.dense = nn.Dense(outputs)

    def forward(self, inputs):
        _, states = self.layer(inputs, self.layer.begin_state(len(inputs)))
        return self.dense(states[0][0])


# %% wrong: the default layout
# diagnosis: batch axis for time
class Forecaster(nn.Block):
    def __init__(self, kind, units, outputs):
        super().__init__()
        if kind == "rnn":
            self.layer = rnn.RNN(units, activation="tanh")
        else:
            self.layer = rnn.GRU(units)
        self.dense = nn.Dense(outputs)

    def forward(self, inputs):
        states = self.layer(inputs)
        return self.dense(states[:, -1, :])


# %% wrong: the default activation
# diagnosis: relu
class Forecaster(nn.Block):
    def __init__(self, kind, units, outputs):
        super().__init__()
        if kind == "rnn":
            self.layer = rnn.RNN(units, layout="NTC")
        else:
            self.layer = rnn.GRU(units, layout="NTC")
        self.dense = nn.Dense(outputs)

    def forward(self, inputs):
        states = self.layer(inputs)
        return self.dense(states[:, -1, :])


# %% wrong: the first state
# diagnosis: earlier state
class Forecaster(nn.Block):
    def __init__(self, kind, units, outputs):
        super().__init__()
        if kind == "rnn":
            self.layer = rnn.RNN(units, activation="tanh", layout="NTC")
        else:
            self.layer = rnn.GRU(units, layout="NTC")
        self.dense = nn.Dense(outputs)

    def forward(self, inputs):
        states = self.layer(inputs)
        return self.dense(states[:, 0, :])


# %% wrong: the last example instead of the last step
# diagnosis: along the time axis
class Forecaster(nn.Block):
    def __init__(self, kind, units, outputs):
        super().__init__()
        if kind == "rnn":
            self.layer = rnn.RNN(units, activation="tanh", layout="NTC")
        else:
            self.layer = rnn.GRU(units, layout="NTC")
        self.dense = nn.Dense(outputs)

    def forward(self, inputs):
        states = self.layer(inputs)
        return self.dense(states[-1])


# %% wrong: all the states, flattened
# diagnosis: last step alone
class Forecaster(nn.Block):
    def __init__(self, kind, units, outputs):
        super().__init__()
        if kind == "rnn":
            self.layer = rnn.RNN(units, activation="tanh", layout="NTC")
        else:
            self.layer = rnn.GRU(units, layout="NTC")
        self.dense = nn.Dense(outputs)

    def forward(self, inputs):
        states = self.layer(inputs)
        return self.dense(states)


# %% wrong: the mean state
# diagnosis: states averaged
class Forecaster(nn.Block):
    def __init__(self, kind, units, outputs):
        super().__init__()
        if kind == "rnn":
            self.layer = rnn.RNN(units, activation="tanh", layout="NTC")
        else:
            self.layer = rnn.GRU(units, layout="NTC")
        self.dense = nn.Dense(outputs)

    def forward(self, inputs):
        states = self.layer(inputs)
        return self.dense(states.mean(axis=1))


# %% wrong: an LSTM
# diagnosis: given kind
class Forecaster(nn.Block):
    def __init__(self, kind, units, outputs):
        super().__init__()
        if kind == "rnn":
            self.layer = rnn.RNN(units, activation="tanh", layout="NTC")
        else:
            self.layer = rnn.LSTM(units, layout="NTC")
        self.dense = nn.Dense(outputs)

    def forward(self, inputs):
        states = self.layer(inputs)
        return self.dense(states[:, -1, :])


# %% wrong: an activation on the output
# diagnosis: no activation
class Forecaster(nn.Block):
    def __init__(self, kind, units, outputs):
        super().__init__()
        if kind == "rnn":
            self.layer = rnn.RNN(units, activation="tanh", layout="NTC")
        else:
            self.layer = rnn.GRU(units, layout="NTC")
        self.dense = nn.Dense(outputs, activation="tanh")

    def forward(self, inputs):
        states = self.layer(inputs)
        return self.dense(states[:, -1, :])


# %% wrong: one output, written in
# diagnosis: as wide as outputs
class Forecaster(nn.Block):
    def __init__(self, kind, units, outputs):
        super().__init__()
        if kind == "rnn":
            self.layer = rnn.RNN(units, activation="tanh", layout="NTC")
        else:
            self.layer = rnn.GRU(units, layout="NTC")
        self.dense = nn.Dense(1)

    def forward(self, inputs):
        states = self.layer(inputs)
        return self.dense(states[:, -1, :])


# %% wrong: a dropout between the layers
# diagnosis: is there a dropout
class Forecaster(nn.Block):
    def __init__(self, kind, units, outputs):
        super().__init__()
        if kind == "rnn":
            self.layer = rnn.RNN(units, activation="tanh", layout="NTC")
        else:
            self.layer = rnn.GRU(units, layout="NTC")
        self.dropout, self.dense = nn.Dropout(0.5), nn.Dense(outputs)

    def forward(self, inputs):
        return self.dense(self.dropout(self.layer(inputs)[:, -1]))


# %% right: keeps the time-major layout, swaps the axes itself, and reads the returned final state
class Forecaster(nn.Block):
    def __init__(self, kind, units, outputs):
        super().__init__()
        makers = {"rnn": lambda: rnn.RNN(units, activation="tanh"), "gru": lambda: rnn.GRU(units)}
        with self.name_scope():
            self.reader = makers[kind]()
            self.head = nn.Dense(outputs, in_units=units)

    def forward(self, inputs):
        start = self.reader.begin_state(len(inputs), ctx=inputs.context)
        _, (state,) = self.reader(inputs.swapaxes(0, 1), start)
        return self.head(state.squeeze(axis=0))


# %% wrong: two mistakes: leaves the RNN's default relu, and leaves the default TNC layout
# diagnosis: does the layer take the batch axis for time, through its layout or a reshape
# diagnosis: is the RNN left with its default, relu
class Forecaster(nn.Block):
    def __init__(self, kind, units, outputs):
        super().__init__()
        if kind == "rnn":
            self.recurrent = rnn.RNN(units)
        else:
            self.recurrent = rnn.GRU(units)
        self.dense = nn.Dense(outputs)

    def forward(self, inputs):
        return self.dense(self.recurrent(inputs)[:, -1, :])


# %% wrong: carries the final state over to the next call of the same batch size
# instead of starting at zero
# diagnosis: does the state start at zero in every call, or is it kept or drawn at random
class Forecaster(nn.Block):
    def __init__(self, kind, units, outputs):
        super().__init__()
        if kind == "rnn":
            self.recurrent = rnn.RNN(units, activation="tanh", layout="NTC")
        else:
            self.recurrent = rnn.GRU(units, layout="NTC")
        self.dense = nn.Dense(outputs)
        self.state = None

    def forward(self, inputs):
        if self.state is None or self.state[0].shape[1] != len(inputs):
            self.state = self.recurrent.begin_state(len(inputs), ctx=inputs.context)
        steps, state = self.recurrent(inputs, self.state)
        self.state = [s.detach() for s in state]
        return self.dense(steps[:, -1, :])


# %% wrong: squeezes the last step, which also removes the batch axis when B is 1
# diagnosis: is an axis of length 1 squeezed away, or taken to be longer
class Forecaster(nn.Block):
    def __init__(self, kind, units, outputs):
        super().__init__()
        if kind == "rnn":
            self.recurrent = rnn.RNN(units, activation="tanh", layout="NTC")
        else:
            self.recurrent = rnn.GRU(units, layout="NTC")
        self.dense = nn.Dense(outputs)

    def forward(self, inputs):
        return self.dense(self.recurrent(inputs)[:, -1:, :].squeeze())


# %% right: time-major layer, an explicit zero state, and reads the returned state
class Forecaster(nn.Block):
    def __init__(self, kind, units, outputs):
        super().__init__()
        self.layers = nn.Sequential()
        reader = rnn.GRU(units) if kind == "gru" else rnn.RNN(units, activation="tanh")
        self.layers.add(reader, nn.Dense(outputs, flatten=False, in_units=units))

    def forward(self, inputs):
        reader, head = self.layers[0], self.layers[1]
        start = reader.begin_state(batch_size=len(inputs), ctx=inputs.context)
        _, (state,) = reader(inputs.swapaxes(0, 1), start)
        return head(state).reshape(len(inputs), -1)


# %% wrong: detaches the last state
# diagnosis: state detached
class Forecaster(nn.Block):
    def __init__(self, kind, units, outputs):
        super().__init__()
        with self.name_scope():
            self.head = nn.Dense(outputs, in_units=units)
            self.core = rnn.GRU(units) if kind == "gru" else rnn.RNN(units, activation="tanh")

    def forward(self, inputs):
        start = self.core.begin_state(batch_size=inputs.shape[0])
        steps = inputs.transpose((1, 0, 2))
        _, states = self.core(steps, start)
        return self.head(states[0].detach()[0])


# %% right: hybridizes itself
class Forecaster(nn.HybridBlock):
    def __init__(self, kind, units, outputs):
        super().__init__()
        with self.name_scope():
            self.body = rnn.GRU(units) if kind == "gru" else rnn.RNN(units, activation="tanh")
            self.head = nn.Dense(outputs)
        self.hybridize()

    def hybrid_forward(self, F, x):
        states = self.body(F.swapaxes(x, 0, 1))
        return self.head(F.squeeze(F.slice_axis(states, axis=0, begin=-1, end=None), axis=0))


# %% wrong: stops the gradient at the last state
# diagnosis: state detached
class Forecaster(nn.Block):
    def __init__(self, kind, units, outputs):
        super().__init__()
        self.core = rnn.GRU(units) if kind == "gru" else rnn.RNN(units, activation="tanh")
        self.head = nn.Dense(outputs)

    def forward(self, inputs):
        return self.head(nd.stop_gradient(self.core(inputs.swapaxes(0, 1))[-1]))


# %% right: stops the gradient at the data, which no layer needs
class Forecaster(nn.Block):
    def __init__(self, kind, units, outputs):
        super().__init__()
        self.core = rnn.GRU(units) if kind == "gru" else rnn.RNN(units, activation="tanh")
        self.head = nn.Dense(outputs)

    def forward(self, inputs):
        return self.head(self.core(nd.stop_gradient(inputs).swapaxes(0, 1))[-1])
