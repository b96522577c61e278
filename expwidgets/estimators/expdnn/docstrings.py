"""The sections that the classifier's and the regressor's docstrings share."""

from inspect import cleandoc
from typing import TypeVar

Documented = TypeVar("Documented", bound=type)

_SHARED = """
Parameters
----------
hidden_layer_sizes : "auto", sequence of int, or None
    None is the paper's three layers, each as wide as the input.
activations : str or sequence of str
    "linear", "tanh", "relu" or "sigmoid", for each hidden layer. A single name is for all
    but the first, which is then linear, as in the paper.
max_features : int or None
    The most features to keep.
sparsity, alpha : float
    The strength of the penalty that drops inputs, and of weight decay, as multiples of
    strengths that suit the data. 0 turns one off.
restarts : int
    How many networks search at once. The best is kept.
init : "random" or "ones"
    How the first hidden layer starts. The paper has ones.
epochs : int or None
    The most passes over the rows. None chooses a number that suits the data.
learning_rate : float
    Nadam's largest step size.
batch_size : "auto", int or None
    None takes all rows in each step.
early_stopping : bool
    Search and refit, and stop when the loss levels off. From 80 rows on, that is the loss on
    a fifth of them that is held out. False trains on all rows for all the epochs.
scale : bool
    Standardise the inputs, and a regressor's targets, inside the model.
bins : int, list, dict or None
    Cut each number, date and grey level into this many ranges, or at these thresholds, and train
    on those. A small classifier can then be compiled. None leaves them whole.
categorical, groups, unknown, drop
    How columns become inputs. See `Encoder`.
device : str or torch.device
    Where to train. The fitted model is on the CPU.
random_state : int, RandomState or None
    Seeds the initial weights, the held-out rows and the batches.
progress : bool
    Show a bar once a fit has run for a second.

Attributes
----------
feature_importances_, importance_spread_ : array (columns,)
    How far shuffling each column moves the predictions, as shares that sum to 1, and their
    deviation over the restarts. All 0 if the network has learned nothing.
ranking_ : list
    The names of the columns kept, the most important first. Empty if it has learned nothing.
support_ : bool array (columns,)
    The columns that the network uses. The others have a weight of exactly zero.
learned_ : bool or None
    Whether the network does clearly better than a constant, and not by memorising. None if
    it fits fewer than 20 rows, which are too few to tell. `evidence_` has the losses.
stopped_early_ : bool
    Whether training was interrupted.
weights_ : array (inputs,)
    The explainable layer, as the paper ranks it. `encoder_` names the inputs.
module_ : torch.nn.Module
    Takes rows after `scaling_`, and returns outputs before any sigmoid or softmax.
loss_curve_ : array
    The mean training loss of each 25 steps.
"""


def with_shared_sections(estimator: Documented) -> Documented:
    """Put the shared sections in place of the line "{shared}" in a class's docstring."""
    estimator.__doc__ = cleandoc(estimator.__doc__ or "").replace("{shared}", _SHARED.strip())
    return estimator
